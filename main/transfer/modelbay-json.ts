import type { ExportKind } from '#main/files/write-export.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import {
  type Candidate,
  type Contents,
  fault,
  labelOf,
  leftOut,
  listAt,
  type Outgoing,
  type Written,
} from './contents.ts'
import { unquoteNumbers } from './quoted-numbers.ts'

const VERSION = 1

/** Nothing else is written or read, so a file can neither name a variable nor claim trust. */
const FIELDS = [
  'name',
  'kind',
  'api_protocol',
  'base_url',
  'model',
  'protocol_options',
  'temperature',
  'max_output_tokens',
  'key_order',
] as const

const CREDENTIAL_FIELDS = ['keys', 'api_key', 'key_variable', 'headers']

function carried(model: Partial<Record<(typeof FIELDS)[number], unknown>>): JsonObject {
  return Object.fromEntries(FIELDS.map((field) => [field, model[field] ?? undefined]))
}

const print = (document: unknown): string => `${JSON.stringify(document, null, 2)}\n`

/** A file that someone has written or added to has another layout, or fields that no export has. */
export const MODELBAY_EXPORT: ExportKind = {
  start: '{',
  isUnedited(text) {
    const { models, routes } = JSON.parse(text) as { models: JsonObject[]; routes: unknown }
    const entries = models.map((model) => ({ ...carried(model), no_key: model.no_key }))
    return text === print({ format: 'modelbay', version: VERSION, models: entries, routes })
  },
}

export function writeModelbayJson({ models, routes }: Outgoing): Written {
  const entries = models.map((model) => ({ ...carried(model), no_key: model.key_status === 'none' || undefined }))
  return {
    text: print({ format: 'modelbay', version: VERSION, models: entries, routes }),
    notes: models
      .filter(({ header_names }) => header_names.length > 0)
      .map(({ name, header_names }) =>
        leftOut(name, fault('headers', 'headers_stay', { names: header_names.join(', ') })),
      ),
  }
}

export function readModelbayJson(document: JsonObject): Contents {
  const { version = VERSION, models, routes } = unquoteNumbers(document)
  if (version !== VERSION) throw fault('version', 'version_unknown', { version: VERSION })
  return {
    format: 'modelbay',
    models: listAt('models', models).map((entry, index) => ({
      label: labelOf(isObject(entry) && entry.name, `models[${index}]`),
      read: () => readModel(entry),
    })),
    routes: listAt('routes', routes).map((entry, index) => {
      const { name, members } = isObject(entry) ? entry : {}
      return { label: labelOf(name, `routes[${index}]`), name, members }
    }),
  }
}

function readModel(entry: unknown): Candidate {
  if (!isObject(entry)) throw fault('models', 'mapping_expected')
  const fields = carried(unquoteNumbers(entry))
  if (isObject(fields.protocol_options)) fields.protocol_options = unquoteNumbers(fields.protocol_options)
  return {
    input: { ...fields, no_key: entry.no_key ?? undefined },
    notes: CREDENTIAL_FIELDS.filter((field) => entry[field]).map((field) => fault(field, 'credentials_not_read')),
  }
}
