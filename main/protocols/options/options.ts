import type { ZodType } from 'zod'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { plainName } from '../sending/paths.ts'
import type { Option, OptionTable } from './option.ts'

const CODE = 'MODEL_PROTOCOL_OPTIONS_INVALID'

/** The parts of a protocol that decide which options are valid. */
interface OptionRules {
  options: OptionTable
  request: { controlled_fields: readonly string[] }
}

const schemas = new Map<Option, ZodType>()

/** Throws for an unknown option, an invalid value, or an `extra_body` that sets a field which Modelbay controls. */
export function checkOptions(protocol: OptionRules, options: JsonObject): void {
  for (const [key, value] of Object.entries(options)) {
    const field = `protocol_options.${key}`
    const option = Object.hasOwn(protocol.options, key) ? protocol.options[key] : undefined
    if (!option) {
      const params = { known: Object.keys(protocol.options).join(', ') }
      throw new ModelbayError(CODE, { field, reason: 'unknown_option', params })
    }
    if (!schemaOf(option).safeParse(value).success) {
      throw new ModelbayError(CODE, { field, reason: 'option_value', params: { expected: expectationOf(option) } })
    }
  }
  const reserved = options.extra_body && reservedFields(protocol).find((path) => sets(options.extra_body, path))
  if (typeof reserved === 'string') {
    const params = { name: reserved }
    throw new ModelbayError(CODE, { field: 'protocol_options.extra_body', reason: 'controlled_field', params })
  }
}

/** Building a schema costs far more than using it, and an import checks thousands of models. */
function schemaOf(option: Option): ZodType {
  const schema = schemas.get(option) ?? option.schema()
  schemas.set(option, schema)
  return schema
}

function reservedFields(protocol: OptionRules): string[] {
  return [...protocol.request.controlled_fields, ...Object.values(protocol.options).flatMap(({ field }) => field ?? [])]
}

/** Whether merging `value` into a body would set the field at `path`, or replace an object that holds it. */
export function sets(value: unknown, path: string): boolean {
  if (path === '' || !isObject(value)) return true
  const [first = '', ...rest] = path.split('.')
  return Object.entries(value).some(
    ([key, inner]) => plainName(key) === plainName(first) && sets(inner, rest.join('.')),
  )
}

function expectationOf({ control }: Option): string {
  if (control.type === 'choice') return control.values.join(' | ')
  if (control.type === 'flag') return 'true | false'
  if (control.type === 'number') return `${control.min ?? '-∞'} … ${control.max ?? '∞'}`
  return control.example ?? ''
}
