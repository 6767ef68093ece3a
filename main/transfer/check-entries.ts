// Validates a file's entries by the same rules as typed input, and finds the account that each model belongs to.
// Nothing here needs the master key, so a dry run sets none up.
import { type CredentialPatch, readCredentialPatch } from '#main/models/credential-input.ts'
import { patchCredentials, WAITING_FOR_KEY } from '#main/models/credentials.ts'
import { readPriceMultiplier } from '#main/models/facts/user-facts.ts'
import { type ModelFields, type ModelInput, readFields } from '#main/models/fields.ts'
import type { Environment } from '#main/models/key-variable.ts'
import { MAX_NAME_LENGTH } from '#main/models/names.ts'
import { findPreset } from '#main/models/presets.ts'
import { readText } from '#main/models/text-field.ts'
import { readProviderEdit } from '#main/providers/provider-edit.ts'
import type { Credentials, Vault } from '#main/secrets/vault.ts'
import type { Provider, StoredCredentials } from '#main/store/schema.ts'
import { originOf, usualUrl } from '#main/store/tables/providers.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { ProviderPatch } from '#shared/providers.ts'
import type { LeftOut } from '#shared/transfer.ts'
import {
  type Contents,
  type Entry,
  fault,
  labelOf,
  leftOut,
  type ModelEntry,
  type ProviderEntry,
  type VariableUse,
} from './contents.ts'
import { readVariables } from './provider-variables.ts'

/** Credentials at one origin, as the file gives them. Its models share one object. */
export interface Account {
  /** The name that the file gives its provider, if any. */
  name?: string
  origin: string
  /** Set only where the file gives one. */
  price_multiplier?: number
  patch: CredentialPatch
  credentials: Credentials
  /** Holds only the key status, until an import that is not a dry run encrypts the patch. */
  stored: StoredCredentials
  /** Equal for accounts that belong on one provider. */
  signature: string
}

/** An entry of a Modelbay file's `providers`. */
export interface ListedProvider extends Account, Pick<Provider, 'preset' | 'base_urls'> {
  name: string
  variables: VariableUse[]
  notes: ModelbayError[]
}

export interface CheckedModel extends Pick<ModelEntry, 'notes' | 'group' | 'spare_name' | 'legacy' | 'variables'> {
  fields: ModelFields
  account: Account | ListedProvider
}

export interface Checked {
  providers: ListedProvider[]
  models: CheckedModel[]
  invalid: LeftOut[]
}

const BLANK_PROVIDER: Provider = {
  id: '',
  tenant_id: '',
  name: '',
  preset: null,
  base_urls: {},
  ...WAITING_FOR_KEY,
  automatic: false,
  price_multiplier: 1,
  config_revision: 1,
}

/** Keys that are missing cannot be compared, so `awaited` tells them apart: a provider's or a variable's name. */
export function signatureOf(
  origin: string,
  key_status: StoredCredentials['key_status'],
  { keys, headers }: Credentials,
  awaited?: string,
): string {
  const sorted = Object.entries(headers).toSorted(([a], [b]) => (a < b ? -1 : 1))
  return JSON.stringify([origin, key_status, keys, sorted, key_status === 'missing' ? awaited : undefined])
}

export async function checkEntries(
  contents: Contents,
  vault: Vault,
  env: Environment,
  step: () => void,
): Promise<Checked> {
  const listed = new Map<string, ListedProvider>()
  const unlisted = new Map<string, Account>()
  const invalid: LeftOut[] = []

  async function readAccount(url: string, input: ModelInput, name?: string, awaited = name): Promise<Account> {
    const origin = originOf(url)
    const patch = readCredentialPatch(input)
    const credentials = (await patchCredentials(vault, WAITING_FOR_KEY, patch)) ?? { keys: [], headers: {} }
    const key_status = !patch.keys ? 'missing' : patch.keys.length > 0 ? 'set' : 'none'
    const signature = signatureOf(origin, key_status, credentials, awaited)
    return { name, origin, patch, credentials, stored: { ...WAITING_FOR_KEY, key_status }, signature }
  }

  async function checkProvider({ fields, given, notes }: ProviderEntry): Promise<ListedProvider> {
    const identity = {
      name: fields.name,
      base_urls: fields.base_urls,
      price_multiplier: fields.price_multiplier,
      no_key: true,
    } as ProviderPatch
    const { name, base_urls, price_multiplier } = (await readProviderEdit(vault, BLANK_PROVIDER, identity)).after
    if (listed.has(name)) throw fault('name', 'name_kept')
    const {
      keys,
      headers,
      variables,
      notes: refused,
    } = given ? { ...given, notes: [] } : readVariables({ name, base_urls }, fields, env)
    const account = await readAccount(usualUrl({ base_urls }), { keys, headers, no_key: fields.no_key ?? false }, name)
    const preset = typeof fields.preset === 'string' ? findPreset(fields.preset)?.id : undefined
    if (fields.preset && !preset) notes.push(fault('preset', 'settings_left_out', { names: 'preset' }))
    const provider = {
      ...account,
      name,
      preset: preset ?? null,
      base_urls,
      ...(fields.price_multiplier !== undefined && { price_multiplier }),
      variables,
      notes: [...notes, ...refused],
    }
    listed.set(name, provider)
    return provider
  }

  async function checkModel({
    input,
    provider,
    provider_name,
    price_multiplier,
    key_variable,
    ...rest
  }: ModelEntry): Promise<CheckedModel> {
    const owner = provider === undefined ? undefined : listed.get(readProviderName(provider))
    if (provider !== undefined && !owner) throw fault('provider', 'provider_not_in_file', { name: labelOf(provider) })
    const api_protocol = input.api_protocol ?? Object.keys(owner?.base_urls ?? {})[0]
    const ownersUrl = typeof api_protocol === 'string' ? owner?.base_urls[api_protocol] : undefined
    const fields = readFields({ ...input, api_protocol, base_url: input.base_url ?? ownersUrl })
    if (owner) {
      const refusesKey = input.no_key === true && owner.stored.key_status !== 'none'
      if (fields.base_url === ownersUrl && !refusesKey) return { ...rest, fields, account: owner }
      rest.notes.push(fault(refusesKey ? 'no_key' : 'base_url', 'provider_left', { name: owner.name }))
    }

    const name = provider_name === undefined ? undefined : readProviderName(provider_name)
    const read = await readAccount(fields.base_url, input, name, name ?? key_variable)
    const id = JSON.stringify([name, read.signature])
    const account = unlisted.get(id) ?? read
    if (price_multiplier !== undefined) account.price_multiplier ??= readPriceMultiplier(price_multiplier)
    unlisted.set(id, account)
    return { ...rest, fields, account }
  }

  async function checkAll<Read, Valid>(
    entries: Entry<Read>[],
    check: (read: Read) => Promise<Valid>,
  ): Promise<Valid[]> {
    const valid: Valid[] = []
    for (const entry of entries) {
      step()
      try {
        valid.push(await check(entry.read()))
      } catch (error) {
        invalid.push(leftOut(entry.label, error))
      }
    }
    return valid
  }

  const providers = await checkAll(contents.providers ?? [], checkProvider)
  return { providers, models: await checkAll(contents.models, checkModel), invalid }
}

function readProviderName(value: unknown): string {
  return readText('provider', value, MAX_NAME_LENGTH).normalize()
}
