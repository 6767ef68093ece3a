import type { Vault } from '#main/secrets/vault.ts'
import type { ModelConfig, StoredCredentials } from '#main/store/schema.ts'
import { ModelbayError } from '#shared/errors.ts'
import { sameOrigin } from './base-url.ts'
import { readCredentialPatch } from './credential-input.ts'
import { requireCredentialsAgain, sealCredentials, WAITING_FOR_KEY } from './credentials.ts'
import { type ModelFields, type ModelInput, readFields } from './fields.ts'

/** Not exported, so that a draft can only have come through the checks below. */
const VALIDATED = Symbol('validated')

/** What a model would be after an edit, or a new one: valid, sealed, and not yet stored. */
export interface Draft {
  readonly [VALIDATED]: true
  readonly saved: ModelConfig | undefined
  readonly fields: ModelFields
  /** `saved` itself where they do not change. */
  readonly credentials: StoredCredentials
}

export async function readDraft(vault: Vault, input: ModelInput, saved?: ModelConfig): Promise<Draft> {
  const fields = readFields(input, saved)
  const patch = readCredentialPatch(input)
  if (!saved && !patch.keys) throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys' })
  if (saved && !sameOrigin(saved.base_url, fields.base_url)) requireCredentialsAgain(saved, patch)
  const credentials = await sealCredentials(vault, saved ?? WAITING_FOR_KEY, patch)
  return { [VALIDATED]: true, saved, fields, credentials }
}
