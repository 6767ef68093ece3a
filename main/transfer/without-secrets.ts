// Credentials are never exported. This finds the keys that were put somewhere else: in an option or in a URL.
import { KEY_SHAPE } from '#main/log/scrub.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { StoredCredentials } from '#main/store/schema.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { ModelView } from '#shared/models.ts'
import { fault, labelOf } from './contents.ts'

/** Narrow enough to spare settings such as `eos_token` and `prompt_cache_key`. */
const SECRET_NAME =
  /(?:^|api|app|access|auth|bearer|license|private|refresh|secret|session|subscription|user)[-_]?(?:keys?|token)$|secret|passw|credential|authorization|cookie|(?:^|[-_])(?:auth|headers|jwt|pwd|sig|signature)$/i

/** A bearer token, a URL with a password or a key, or a reference that LiteLLM would fill from its own environment. */
const SECRET_TEXT = /^(?:Bearer|Basic) \S{8,}$|:\/\/[^\s/]+@|[?&][\w-]{0,40}(?:key|token|secret|sig)=|^os\.environ\//i

/** A shorter key is a placeholder such as `ollama`, which would match innocent text. */
const MIN_SECRET_LENGTH = 8

export async function secretsOf(vault: Vault, { sealed_credentials }: StoredCredentials): Promise<string[]> {
  // Someone who has lost the master key must still be able to take their models away.
  const { keys, headers } = await vault.open(sealed_credentials).catch(() => vault.open(null))
  const inHeaders = Object.entries(headers).flatMap(([name, value]) =>
    /key|token|secret|auth/.test(name) ? [value.replace(/^\w+ /, '')] : [],
  )
  return [...keys, ...inHeaders].filter((secret) => secret.length >= MIN_SECRET_LENGTH)
}

/** The model without whatever may be a key, and the fields that went. Throws where it cannot do without them. */
export function withoutSecrets(model: ModelView, secrets: string[]): { clean: ModelView; removed: string[] } {
  const removed: string[] = []
  const holdsKey = (text: string): boolean => KEY_SHAPE.test(text) || secrets.some((secret) => text.includes(secret))

  function isSecret(name: string, value: unknown): boolean {
    if (holdsKey(name) || (typeof value === 'string' && (holdsKey(value) || SECRET_TEXT.test(value)))) return true
    return typeof value !== 'number' && typeof value !== 'boolean' && SECRET_NAME.test(name)
  }

  function keeps(path: string, name: string, value: unknown): boolean {
    if (!isSecret(name, value)) return true
    removed.push(holdsKey(name) ? path : `${path}.${labelOf(name)}`)
    return false
  }

  function cleaned(value: unknown, path: string): unknown {
    if (typeof value !== 'object' || value === null) return value
    const kept = Object.entries(value)
      .filter(([name, inner]) => keeps(path, name, inner))
      .map(([name, inner]) => [name, cleaned(inner, `${path}.${name}`)] as const)
    return isObject(value) ? Object.fromEntries(kept) : kept.map(([, inner]) => inner)
  }

  const url = new URL(model.base_url)
  const parameters = [...url.searchParams].filter(([name, value]) => keeps('base_url', name, value))
  url.search = new URLSearchParams(parameters).toString()
  const base_url = removed.length > 0 ? url.href : model.base_url
  const protocol_options = cleaned(model.protocol_options, 'protocol_options') as JsonObject
  const clean = { ...model, base_url, protocol_options }

  const essential = (['name', 'base_url', 'model'] as const).find((field) => holdsKey(clean[field]))
  if (essential) throw fault(essential, 'secret_essential')
  return { clean, removed }
}
