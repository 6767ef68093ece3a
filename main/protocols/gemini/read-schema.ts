import { isObject, type JsonObject, readNumber } from '#shared/json.ts'
import { camelCase } from './spelling.ts'

const SUBSCHEMAS = new Set(['items', 'prefixItems', 'additionalProperties', 'anyOf', 'oneOf', 'allOf', 'not'])
const NAMED_SUBSCHEMAS = new Set(['properties', 'patternProperties', '$defs', 'definitions'])
/** Google writes these as strings. */
const COUNTS = new Set(['minItems', 'maxItems', 'minLength', 'maxLength', 'minProperties', 'maxProperties'])

/**
 * Converts Google's schema dialect to JSON Schema, which itself passes unchanged. Clients put either kind in either
 * field.
 */
export function readSchema(schema: JsonObject): JsonObject {
  const read: JsonObject = {}
  for (const key of Object.keys(schema)) {
    const name = key.includes('_') ? camelCase(key) : key
    const value = schema[key]
    if (name === 'type') read.type = readType(value)
    else if (SUBSCHEMAS.has(name)) read[name] = readInner(value)
    else if (COUNTS.has(name)) read[name] = asNumeral(value)
    else if (NAMED_SUBSCHEMAS.has(name) && isObject(value))
      read[name] = Object.fromEntries(Object.entries(value).map(([field, inner]) => [field, readInner(inner)]))
    else if (name !== 'propertyOrdering' && name !== 'nullable' && key !== '__proto__') read[key] = value
  }
  // Google writes the values of every enum as strings.
  if (Array.isArray(read.enum) && (read.type === 'integer' || read.type === 'number'))
    read.enum = read.enum.map(asNumeral)
  return schema.nullable === true ? orNull(read) : read
}

function readInner(value: unknown): unknown {
  if (Array.isArray(value)) return value.map(readInner)
  return isObject(value) ? readSchema(value) : value
}

function asNumeral(value: unknown): unknown {
  return typeof value === 'string' && /^-?(0|[1-9]\d*)(\.\d+)?$/.test(value) ? readNumber(value) : value
}

function readType(type: unknown): unknown {
  if (Array.isArray(type)) return type.map(readType)
  if (type === 'TYPE_UNSPECIFIED') return undefined
  return typeof type === 'string' ? type.toLowerCase() : type
}

function orNull(schema: JsonObject): JsonObject {
  const { type, anyOf, enum: values } = schema
  if (type) schema.type = [...new Set([type, 'null'].flat())]
  if (Array.isArray(anyOf)) schema.anyOf = anyOf.concat({ type: 'null' })
  if (Array.isArray(values)) schema.enum = [...new Set<unknown>(values).add(null)]
  return schema
}
