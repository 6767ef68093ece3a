import { isLoopback } from '#main/net/address.ts'
import { checkOptions } from '#main/protocols/options/options.ts'
import { requestUrl } from '#main/protocols/driver/request-url.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import { isDemo } from '#shared/demo.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelPreview } from '#shared/models.ts'
import { readBaseUrl, sameOrigin } from './base-url.ts'
import { editsPool, readCredentialPatch } from './credential-input.ts'
import { patchCredentials } from './credentials.ts'
import { mergeOptions, type ModelInput } from './fields.ts'
import { changesEndpoint } from './transitions.ts'

/** A form is half filled most of the time, so an invalid field blanks only the parts of the preview that need it. */
export async function previewOf(vault: Vault, draft: ModelInput, saved?: ModelConfig): Promise<ModelPreview> {
  const typed = (field: 'api_protocol' | 'base_url' | 'model'): string => {
    const value = draft[field] ?? saved?.[field]
    return typeof value === 'string' ? value.trim() : ''
  }
  const endpoint = { api_protocol: typed('api_protocol'), base_url: typed('base_url'), model: typed('model') }
  const url = unlessRefused(() => new URL(readBaseUrl(endpoint.base_url)))
  const protocol = unlessRefused(() => protocolOf(endpoint.api_protocol))
  const options = unlessRefused(() => {
    const merged = mergeOptions(protocol && saved?.options_by_protocol[protocol.id], draft.protocol_options)
    if (protocol) checkOptions(protocol, merged)
    return merged
  })

  const operation = (saved?.kind ?? draft.kind) === 'embedding' ? 'embeddings' : 'generate'
  const target = { ...endpoint, options: options ?? {} }
  const request_url = url && protocol && unlessRefused(() => requestUrl(protocol, target, operation).href)
  const isPlainHttp = url?.protocol === 'http:' && !isLoopback(url.hostname) && !isDemo(url.href)
  const moves = saved !== undefined && url !== undefined && !sameOrigin(saved.base_url, url.href)
  const changesSecurity = async (model: ModelConfig): Promise<boolean> =>
    !options ||
    changesEndpoint(model, { ...model, ...endpoint, options_by_protocol: { [endpoint.api_protocol]: options } }) ||
    changesCredentials(vault, model, draft)

  return {
    request_url: request_url ?? null,
    key_travels_in_clear: isPlainHttp && expectsSecrets(draft, saved),
    ends_trust: saved !== undefined && (await changesSecurity(saved)),
    needs_key_again: moves && saved.sealed_credentials !== null,
  }
}

/** True before a key has been typed, since that is when the warning is of use. */
function expectsSecrets(draft: ModelInput, saved: ModelConfig | undefined): boolean {
  const patch = unlessRefused(() => readCredentialPatch(draft))
  if (!patch || editsPool(patch)) return true
  const hasKey = patch.keys ? patch.keys.length > 0 : saved?.key_status !== 'none'
  const headerNames = [...(saved?.header_names ?? []), ...patch.headers.keys()]
  return hasKey || headerNames.some((name) => patch.headers.get(name) !== null)
}

/** Credentials that are invalid, or cannot be compared with the stored ones, count as new. */
async function changesCredentials(vault: Vault, saved: ModelConfig, draft: ModelInput): Promise<boolean> {
  const patch = unlessRefused(() => readCredentialPatch(draft))
  return !patch || patchCredentials(vault, saved, patch).then(Boolean, () => true)
}

function unlessRefused<Value>(read: () => Value): Value | undefined {
  try {
    return read()
  } catch (error) {
    if (error instanceof ModelbayError) return undefined
    throw error
  }
}
