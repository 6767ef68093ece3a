// Credentials are never exported. This finds the keys that were put somewhere else: in an option or in a URL.
import { KEY_SHAPE } from '#main/log/scrub.ts'
import { findProtocol } from '#main/protocols/table.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Provider } from '#main/store/schema.ts'
import { ModelbayError } from '#shared/errors.ts'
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

export async function secretsOf(vault: Vault, sealed: string | null): Promise<string[]> {
  // Someone who has lost the master key must still be able to take their models away.
  const { keys, headers } = await vault.open(sealed).catch(() => vault.open(null))
  const inHeaders = Object.entries(headers).flatMap(([name, value]) =>
    /key|token|secret|auth/.test(name) ? [value.replace(/^\w+ /, '')] : [],
  )
  return [...keys, ...inHeaders].filter((secret) => secret.length >= MIN_SECRET_LENGTH)
}

interface Cleaned<Item> {
  clean: Item
  /** The fields that were left out. */
  removed: string[]
}

/** Throws where the model cannot do without a field that holds a key. */
export function modelWithoutSecrets(model: ModelView, secrets: string[]): Cleaned<ModelView> {
  const filter = new SecretFilter(secrets)
  filter.refuseKeyIn('name', model.name)
  const base_url = filter.url(model.base_url)
  filter.refuseKeyIn('model', model.model)
  const protocol_options = filter.json(model.protocol_options, 'protocol_options') as JsonObject
  return { clean: { ...model, base_url, protocol_options }, removed: filter.removed }
}

/**
 * Throws where a field that cannot be left out holds a key. A URL for a protocol that this version does not know is
 * dropped, as its models are.
 */
export function providerWithoutSecrets(provider: Provider, secrets: string[]): Cleaned<Provider> {
  const filter = new SecretFilter(secrets)
  filter.refuseKeyIn('name', provider.name)
  filter.refuseKeyIn('headers', provider.header_names.join(' '))
  const known = Object.entries(provider.base_urls).filter(([api_protocol]) => findProtocol(api_protocol))
  if (known.length === 0) throw new ModelbayError('MODEL_PROTOCOL_UNSUPPORTED')
  const base_urls = Object.fromEntries(known.map(([api_protocol, url]) => [api_protocol, filter.url(url)]))
  return { clean: { ...provider, base_urls }, removed: filter.removed }
}

class SecretFilter {
  readonly removed: string[] = []
  readonly #secrets: string[]

  constructor(secrets: string[]) {
    this.#secrets = secrets
  }

  refuseKeyIn(field: string, text: string): void {
    if (this.#holdsKey(text)) throw fault(field, 'secret_essential')
  }

  /** The URL stays as it was typed, unless its query loses something. */
  url(typed: string): string {
    const url = new URL(typed)
    const kept = [...url.searchParams].filter(([name, value]) => this.#keeps('base_url', name, value))
    const isWhole = kept.length === url.searchParams.size
    url.search = new URLSearchParams(kept).toString()
    const clean = isWhole ? typed : url.href
    this.refuseKeyIn('base_url', clean)
    return clean
  }

  json(value: unknown, path: string): unknown {
    if (typeof value !== 'object' || value === null) return value
    const kept = Object.entries(value)
      .filter(([name, inner]) => this.#keeps(path, name, inner))
      .map(([name, inner]) => [name, this.json(inner, `${path}.${name}`)] as const)
    return isObject(value) ? Object.fromEntries(kept) : kept.map(([, inner]) => inner)
  }

  #keeps(path: string, name: string, value: unknown): boolean {
    if (!this.#isSecret(name, value)) return true
    this.removed.push(this.#holdsKey(name) ? path : `${path}.${labelOf(name)}`)
    return false
  }

  #isSecret(name: string, value: unknown): boolean {
    if (this.#holdsKey(name)) return true
    if (typeof value === 'string' && (this.#holdsKey(value) || SECRET_TEXT.test(value))) return true
    return typeof value !== 'number' && typeof value !== 'boolean' && SECRET_NAME.test(name)
  }

  #holdsKey(text: string): boolean {
    return KEY_SHAPE.test(text) || this.#secrets.some((secret) => text.includes(secret))
  }
}
