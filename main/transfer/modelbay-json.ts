// Modelbay's own format. Version 1 had no providers.
import type { ExportKind } from '#main/files/write-export.ts'
import { presetOf } from '#main/providers/model-defaults.ts'
import { usualUrl } from '#main/store/tables/providers.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import {
  type Contents,
  type Entry,
  fault,
  hostOf,
  labelOf,
  listAt,
  type ModelEntry,
  type Outgoing,
  unquoteNumbers,
  type Written,
} from './contents.ts'
import { readRoles } from './import-roles.ts'
import { nameVariables } from './provider-variables.ts'

const VERSION = 2

// Nothing else is written or read, so a file can neither bring a key nor claim trust.
const PROVIDER_FIELDS = [
  'name',
  'preset',
  'base_urls',
  'price_multiplier',
  'no_key',
  'key_variables',
  'header_variables',
]
const MODEL_FIELDS = [
  'name',
  'provider',
  'kind',
  'api_protocol',
  'base_url',
  'model',
  'protocol_options',
  'temperature',
  'max_output_tokens',
  'key_order',
  'user_facts',
  'no_key',
]
const CREDENTIAL_FIELDS = ['keys', 'api_key', 'key_variable', 'headers']

interface Document {
  version: number
  providers?: JsonObject[]
  models: JsonObject[]
  routes: unknown
  roles?: unknown
}

function pick(fields: string[], entry: JsonObject): JsonObject {
  return Object.fromEntries(fields.map((field) => [field, entry[field] ?? undefined]))
}

function print({ version, providers, models, routes, roles }: Document): string {
  const document = {
    format: 'modelbay',
    version,
    providers: providers?.map((provider) => pick(PROVIDER_FIELDS, provider)),
    models: models.map((model) => pick(MODEL_FIELDS, model)),
    routes,
    roles,
  }
  return `${JSON.stringify(document, null, 2)}\n`
}

/** A file that someone has written or added to has another layout, or fields that no export has. */
export const MODELBAY_EXPORT: ExportKind = {
  start: '{',
  isUnedited(text) {
    const document = JSON.parse(text) as Document
    return document.version <= VERSION && text === print(document)
  },
}

export function writeModelbayJson(outgoing: Outgoing): Written {
  const names = new Map(outgoing.providers.map(({ id, name }) => [id, name]))
  const providers = outgoing.providers.map((provider) => ({
    ...provider,
    preset: presetOf(provider)?.id,
    price_multiplier: provider.price_multiplier === 1 ? undefined : provider.price_multiplier,
    no_key: provider.key_status === 'none' || undefined,
    ...nameVariables(provider),
  }))
  const models = outgoing.models.map((model) => ({
    ...model,
    provider: names.get(model.provider_id),
    user_facts: Object.keys(model.user_facts).length > 0 ? model.user_facts : undefined,
    no_key: model.key_status === 'none' || undefined,
  }))
  const routes = outgoing.routes.map((route) => ({ ...route, is_default: route.is_default || undefined }))
  const variables = providers.flatMap((provider) =>
    [...(provider.key_variables ?? []), ...Object.values(provider.header_variables ?? {})].map((name) => ({
      name,
      provider: provider.name,
      host: hostOf(usualUrl(provider)),
    })),
  )
  const roles = Object.keys(outgoing.roles).length > 0 ? outgoing.roles : undefined
  return { text: print({ version: VERSION, providers, models, routes, roles }), variables, notes: [] }
}

export function readModelbayJson(document: JsonObject): Contents {
  const { providers, models, routes, version = Array.isArray(providers) ? VERSION : 1 } = unquoteNumbers(document)
  if (version !== 1 && version !== VERSION) throw fault('version', 'version_unknown', { version: VERSION })
  const hasProviders = version !== 1
  return {
    format: 'modelbay',
    roles: readRoles(document.roles),
    providers: entriesAt('providers', hasProviders ? providers : [], (entry) => ({
      fields: pick(PROVIDER_FIELDS, unquoteNumbers(entry)),
      notes: unreadCredentials(entry),
    })),
    models: entriesAt('models', models, (entry) => readModel(entry, hasProviders)),
    routes: listAt('routes', routes).map((entry, index) => {
      const { name, members, is_default } = isObject(entry) ? entry : {}
      return {
        label: labelOf(name, `routes[${index}]`),
        name,
        members,
        is_default: hasProviders && is_default === true,
      }
    }),
  }
}

function entriesAt<Read>(field: string, list: unknown, read: (entry: JsonObject) => Read): Entry<Read>[] {
  return listAt(field, list).map((entry, index) => ({
    label: labelOf(isObject(entry) && entry.name, `${field}[${index}]`),
    read() {
      if (!isObject(entry)) throw fault(field, 'mapping_expected')
      return read(entry)
    },
  }))
}

function readModel(entry: JsonObject, hasProviders: boolean): ModelEntry {
  const { provider, ...input } = pick(MODEL_FIELDS, unquoteNumbers(entry))
  if (isObject(input.protocol_options)) input.protocol_options = unquoteNumbers(input.protocol_options)
  if (isObject(input.user_facts)) input.user_facts = unquoteNumbers(input.user_facts)
  return { input, provider: hasProviders ? provider : undefined, notes: unreadCredentials(entry) }
}

function unreadCredentials(entry: JsonObject): ModelbayError[] {
  return CREDENTIAL_FIELDS.filter((field) => entry[field]).map((field) => fault(field, 'credentials_not_read'))
}
