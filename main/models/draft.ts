import type { Vault } from '#main/secrets/vault.ts'
import type { ModelConfig, Provider, StoredCredentials } from '#main/store/schema.ts'
import { credentialsOf } from '#main/store/tables/providers.ts'
import { ModelbayError } from '#shared/errors.ts'
import { sameOrigin } from './base-url.ts'
import { editsPool, readCredentialPatch } from './credential-input.ts'
import {
  asAlreadyStored,
  keyOrigins,
  requireCredentialsAgain,
  sealCredentials,
  WAITING_FOR_KEY,
} from './credentials.ts'
import { type ModelFields, type ModelInput, readFields } from './fields.ts'
import { invalid } from './invalid.ts'
import { presetEndpoint } from './presets.ts'
import { readText } from './text-field.ts'
import { changesEndpoint, created, edited, providerTraits } from './transitions.ts'

/** Not exported, so that a draft can only have come through the checks below. */
const VALIDATED = Symbol('validated')

/** What a model would be after an edit, or a new one: valid, encrypted, and not yet stored. */
export interface Draft {
  readonly [VALIDATED]: true
  readonly saved: ModelConfig | undefined
  readonly fields: ModelFields
  /** Undefined where they stay as they are saved. */
  readonly credentials: StoredCredentials | undefined
  /** The provider to join, where one was named. */
  readonly provider_id?: string
  /** The local server's preset that filled in the Base URL. A hosted preset is known by its origin. */
  readonly provider_preset?: string
  /** Where only the keys change: each key's position in the saved pool from 0, or -1 if it is new. */
  readonly key_origins?: readonly number[]
  /** The edit clears the context window that an inspection measured. */
  readonly clears_window?: boolean
}

export type Edit = Draft & { saved: ModelConfig }

/** `providersAt` gives the providers at a Base URL's origin, one of which may have these very credentials. */
export async function readDraft(
  vault: Vault,
  input: ModelInput,
  saved: ModelConfig | undefined,
  providersAt: (base_url: string) => Promise<Provider[]>,
): Promise<Draft> {
  const fields = readFields(input, saved)
  const patch = readCredentialPatch(input)
  if (!saved && !patch.keys) throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys' })
  const moves = saved && !sameOrigin(saved.base_url, fields.base_url)
  if (moves) requireCredentialsAgain(saved, patch)
  const sealed = await sealCredentials(vault, saved ?? WAITING_FOR_KEY, patch)
  const draft = { [VALIDATED]: true, saved, fields, provider_preset: readLocalPreset(input.preset) } as const
  if (sealed === saved && !moves) return { ...draft, credentials: undefined }

  const credentials = await asAlreadyStored(vault, credentialsOf(sealed), await providersAt(fields.base_url))
  const key_origins = saved && !changesEndpoint(saved, fields) ? await keyOrigins(vault, saved, credentials) : undefined
  const isUnchanged =
    saved?.sealed_credentials === credentials.sealed_credentials && saved.key_status === credentials.key_status
  return { ...draft, credentials: isUnchanged ? undefined : credentials, key_origins }
}

function readLocalPreset(name: unknown): string | undefined {
  if (name === undefined) return undefined
  const { preset } = presetEndpoint(readText('preset', name, Infinity))
  return preset.local ? preset.id : undefined
}

/** A model that takes its Base URL and credentials from `provider`, which may itself be an edit that is not stored yet. */
export function draftOnProvider(
  provider: Provider,
  input: ModelInput,
  saved?: ModelConfig,
  key_origins?: readonly number[],
): Draft {
  const patch = readCredentialPatch(input)
  if (input.base_url || patch.keys || editsPool(patch) || patch.headers.size > 0)
    throw invalid('provider', 'provider_sets_connection')
  const protocols = Object.keys(provider.base_urls)
  const api_protocol = input.api_protocol || protocols.find((id) => id === saved?.api_protocol) || protocols[0]
  const base_url = Object.entries(provider.base_urls).find(([id]) => id === api_protocol)?.[1]
  if (!base_url) throw invalid('api_protocol', 'provider_lacks_protocol', { known: protocols.join(', ') })
  const fields = readFields({ ...input, api_protocol, base_url }, saved)
  const isUnchanged =
    saved?.sealed_credentials === provider.sealed_credentials && saved.key_status === provider.key_status
  return {
    [VALIDATED]: true,
    saved,
    fields,
    credentials: isUnchanged ? undefined : credentialsOf(provider),
    provider_id: provider.id,
    key_origins: saved && !changesEndpoint(saved, fields) ? key_origins : undefined,
  }
}

/** The draft as a new, untested model. A copy has its original's credentials unless the draft changes them. */
export function modelFrom(
  { saved, fields, credentials, provider_id, provider_preset }: Draft,
  id: string,
  tenant_id: string,
  now: string,
): ModelConfig {
  const model = created(
    { id, tenant_id, provider_id: provider_id ?? saved?.provider_id ?? '' },
    fields,
    credentials ?? saved ?? WAITING_FOR_KEY,
    now,
  )
  return { ...model, ...providerTraits(saved, fields.base_url), ...(provider_preset && { provider_preset }) }
}

/** `model` after the draft's edit, untested. */
export function withDraft(
  model: ModelConfig,
  { fields, credentials, provider_id = model.provider_id, provider_preset, clears_window }: Draft,
  now: string,
): ModelConfig {
  const { context_window: _window, silent_cut: _cut, ...measured_facts } = model.measured_facts
  const changed = edited(clears_window ? { ...model, measured_facts } : model, fields, credentials, now)
  const after = provider_preset ? { ...changed, provider_preset } : changed
  return provider_id === model.provider_id
    ? after
    : { ...after, provider_id, config_revision: model.config_revision + 1, updated_at: now }
}
