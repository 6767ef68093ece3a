import { isDeepStrictEqual } from 'node:util'
import type { Credentials, Vault } from '#main/secrets/vault.ts'
import type { StoredCredentials } from '#main/store/schema.ts'
import { credentialsOf } from '#main/store/tables/providers.ts'
import { ModelbayError } from '#shared/errors.ts'
import { asPool, type CredentialPatch, editsPool } from './credential-input.ts'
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
function carriedOver(stored: StoredCredentials, patch: CredentialPatch): 'keys' | 'headers' | undefined {
  const keysReplaced = patch.replaced ? 1 : 0
  if (!patch.keys && stored.key_hints.length > keysReplaced) return 'keys'
  const isKept = (name: string): boolean => !patch.headers.has(name) || patch.headers.get(name) === ''
  return stored.header_names.some(isKept) ? 'headers' : undefined
}

/** The credentials after the patch, or undefined where it really changes nothing. */
export async function patchCredentials(
  vault: Vault,
  stored: StoredCredentials,
  patch: CredentialPatch,
): Promise<Credentials | undefined> {
  if (!patch.keys && !editsPool(patch) && patch.headers.size === 0) return undefined
  if (patch.replaced) requirePosition('replace_key', stored, patch.replaced.position)
  // Credentials that are replaced whole are not decrypted, so that damaged ones can be entered again.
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

  const after = { keys: patch.keys ?? editedPool(before?.keys ?? [], patch), headers: Object.fromEntries(headers) }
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
  return seal(vault, credentials, patch.keys ? 'none' : stored.key_status)
}

/** What to store once the key at `position` has left the pool, and where each remaining key was. */
export async function sealWithoutKey(
  vault: Vault,
  stored: StoredCredentials,
  position: number,
): Promise<{ credentials: StoredCredentials; key_origins: number[] }> {
  requirePosition('position', stored, position)
  if (stored.key_hints.length === 1) throw invalid('position', 'last_key')
  const { keys, headers } = await vault.open(stored.sealed_credentials)
  return {
    credentials: await seal(vault, { keys: keys.toSpliced(position - 1, 1), headers }, stored.key_status),
    key_origins: [...keys.keys()].toSpliced(position - 1, 1),
  }
}

function editedPool(stored: string[], { added, replaced }: CredentialPatch): string[] {
  const keys = replaced ? stored.toSpliced(replaced.position - 1, 1, replaced.key) : stored
  if (replaced && new Set(keys).size < keys.length) throw alreadyInPool('replace_key', stored, replaced.key)
  return asPool('add_keys', [...keys, ...added])
}

/** Refuses to add a key that is there already, which would otherwise pass for a change. */
export async function requireNewKeys(vault: Vault, stored: StoredCredentials, patch: CredentialPatch): Promise<void> {
  if (!editsPool(patch) || carriedOver(stored, patch) !== 'keys') return
  const { keys } = await vault.open(stored.sealed_credentials)
  const known = [...patch.added, patch.replaced?.key ?? ''].find((key) => keys.includes(key))
  if (known) throw alreadyInPool(patch.replaced ? 'replace_key' : 'add_keys', keys, known)
}

function alreadyInPool(field: string, pool: string[], key: string): ModelbayError {
  return invalid(field, 'key_already_in_pool', { position: pool.indexOf(key) + 1 })
}

/** Where nothing but the keys differs: for each key of `after`, its position in `before` from 0, or -1 if it is new. */
export async function keyOrigins(
  vault: Vault,
  before: StoredCredentials,
  after: StoredCredentials,
): Promise<number[] | undefined> {
  if (before.key_status !== 'set' || after.key_status !== 'set') return undefined
  const old = await vault.open(before.sealed_credentials).catch(() => undefined)
  const { keys, headers } = await vault.open(after.sealed_credentials)
  return old && isDeepStrictEqual(old.headers, headers) ? keys.map((key) => old.keys.indexOf(key)) : undefined
}

/**
 * Reuses the encrypted text of a provider that has the same credentials, if there is one. Encrypting gives different
 * text each time, and the store recognises an account by that text.
 */
export async function asAlreadyStored(
  vault: Vault,
  credentials: StoredCredentials,
  providers: readonly StoredCredentials[],
): Promise<StoredCredentials> {
  const outline = (stored: StoredCredentials): unknown => [stored.key_status, stored.key_hints, stored.header_names]
  for (const provider of providers.filter((other) => isDeepStrictEqual(outline(other), outline(credentials)))) {
    // Damaged credentials are reported where they are used.
    const theirs = await vault.open(provider.sealed_credentials).catch(() => undefined)
    if (isDeepStrictEqual(theirs, await vault.open(credentials.sealed_credentials))) return credentialsOf(provider)
  }
  return credentials
}

function requirePosition(field: string, { key_hints: { length } }: StoredCredentials, position: number): void {
  if (!Number.isInteger(position) || position < 1 || position > length) {
    throw invalid(field, 'key_position_unknown', { keys: length })
  }
}

async function seal(
  vault: Vault,
  credentials: Credentials,
  statusWithoutKeys: StoredCredentials['key_status'],
): Promise<StoredCredentials> {
  return {
    sealed_credentials: await vault.seal(credentials),
    key_status: credentials.keys.length > 0 ? 'set' : statusWithoutKeys,
    key_hints: credentials.keys.map(hintOf),
    header_names: Object.keys(credentials.headers).toSorted(),
  }
}

/** Stored credentials are never sent to another scheme, host or port. */
export function requireCredentialsAgain(stored: StoredCredentials, patch: CredentialPatch): void {
  const field = carriedOver(stored, patch)
  const params = { keys: stored.key_hints.length, headers: stored.header_names.length }
  if (field) throw new ModelbayError('MODEL_KEY_REQUIRED', { field, reason: `new_origin_needs_${field}`, params })
}

/** The part of a key that may be shown. */
export function hintOf(key: string): string {
  return key.length >= MIN_LENGTH_FOR_HINT ? key.slice(-4) : ''
}
