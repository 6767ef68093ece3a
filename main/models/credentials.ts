import { isDeepStrictEqual } from 'node:util'
import type { Credentials, Vault } from '#main/secrets/vault.ts'
import type { StoredCredentials } from '#main/store/schema.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { CredentialPatch } from './credential-input.ts'
import { invalid } from './invalid.ts'

export const WAITING_FOR_KEY: StoredCredentials = {
  sealed_credentials: null,
  key_status: 'missing',
  key_hints: [],
  header_names: [],
}

const MAX_HEADERS = 32
const MIN_LENGTH_FOR_HINT = 12

/** Which of the stored credentials the patch neither replaces nor removes. */
export function carriedOver(stored: StoredCredentials, patch: CredentialPatch): 'keys' | 'headers' | undefined {
  if (stored.key_status === 'set' && !patch.keys) return 'keys'
  const isKept = (name: string): boolean => !patch.headers.has(name) || patch.headers.get(name) === ''
  return stored.header_names.some(isKept) ? 'headers' : undefined
}

/** The credentials after the patch, or undefined where it really changes nothing. */
export async function patchCredentials(
  vault: Vault,
  stored: StoredCredentials,
  patch: CredentialPatch,
): Promise<Credentials | undefined> {
  if (!patch.keys && patch.headers.size === 0) return undefined
  // Credentials that are replaced whole need not be readable: entering them again is the cure for damaged ones.
  const before = await vault.open(stored.sealed_credentials).catch((error: unknown) => {
    if (carriedOver(stored, patch)) throw error
    return undefined
  })

  const headers = new Map(Object.entries(before?.headers ?? {}))
  for (const [name, value] of patch.headers) {
    if (value === null) headers.delete(name)
    else if (value !== '') headers.set(name, value)
    else if (!headers.has(name)) throw invalid('headers', 'header_value_required')
  }
  if (headers.size > MAX_HEADERS) throw invalid('headers', 'too_many_headers', { max: MAX_HEADERS })

  const after = { keys: patch.keys ?? before?.keys ?? [], headers: Object.fromEntries(headers) }
  const endsTheWait = stored.key_status === 'missing' && patch.keys
  return endsTheWait || !isDeepStrictEqual(before, after) ? after : undefined
}

/** What to store after the patch: `stored` itself where nothing really changes, so that `key_revision` stays. */
export async function sealCredentials(
  vault: Vault,
  stored: StoredCredentials,
  patch: CredentialPatch,
): Promise<StoredCredentials> {
  const credentials = await patchCredentials(vault, stored, patch)
  if (!credentials) return stored
  const chosenStatus = credentials.keys.length > 0 ? 'set' : 'none'
  return {
    sealed_credentials: await vault.seal(credentials),
    key_status: patch.keys ? chosenStatus : stored.key_status,
    key_hints: credentials.keys.map((key) => (key.length >= MIN_LENGTH_FOR_HINT ? key.slice(-4) : '')),
    header_names: Object.keys(credentials.headers).toSorted(),
  }
}

/** Stored credentials never follow a model to another scheme, host or port. */
export function requireCredentialsAgain(stored: StoredCredentials, patch: CredentialPatch): void {
  const field = carriedOver(stored, patch)
  if (field) throw new ModelbayError('MODEL_KEY_REQUIRED', { field, reason: `new_origin_needs_${field}` })
}
