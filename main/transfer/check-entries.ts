import { type CredentialPatch, readCredentialPatch } from '#main/models/credential-input.ts'
import { patchCredentials, WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { type ModelFields, readFields } from '#main/models/fields.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { StoredCredentials } from '#main/store/schema.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { type Candidate, type Entry, leftOut } from './contents.ts'
import type { Pace } from './pace.ts'

export interface Checked extends Omit<Candidate, 'input'> {
  fields: ModelFields
  patch: CredentialPatch
  /** Only an outline, until a real import seals the patch. */
  credentials: StoredCredentials
}

/** Holds each entry to the rules of a model that is typed in. It needs no master key, so a dry run sets none up. */
export async function checkEntries(
  vault: Vault,
  entries: Entry[],
  pace: Pace,
): Promise<{ checked: Checked[]; invalid: LeftOut[] }> {
  const checked: Checked[] = []
  const invalid: LeftOut[] = []
  for (const entry of entries) {
    await pace.step()
    try {
      const { input, ...rest } = entry.read()
      const fields = readFields(input)
      const patch = readCredentialPatch(input)
      await patchCredentials(vault, WAITING_FOR_KEY, patch)
      checked.push({ ...rest, fields, patch, credentials: { ...WAITING_FOR_KEY, key_status: keyStatusOf(patch) } })
    } catch (error) {
      invalid.push(leftOut(entry.label, error))
    }
  }
  return { checked, invalid }
}

function keyStatusOf({ keys }: CredentialPatch): StoredCredentials['key_status'] {
  if (!keys) return 'missing'
  return keys.length > 0 ? 'set' : 'none'
}
