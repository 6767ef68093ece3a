import { isObject, type JsonObject } from '#shared/json.ts'

/** Limits for a schema that refers to itself, or that asks for something enormous. */
const MAX_VALUES = 1000
const OPTIONAL_DEPTH = 4

const FORMATS = new Map<unknown, string>([
  ['date', '2025-01-01'],
  ['date-time', '2025-01-01T12:00:00Z'],
  ['time', '12:00:00Z'],
  ['email', 'demo@example.com'],
  ['uri', 'https://example.com/'],
  ['uuid', '00000000-0000-4000-8000-000000000000'],
])

const numberOr = (value: unknown, otherwise: number): number => (typeof value === 'number' ? value : otherwise)

/** An object that fits a JSON Schema's types, choices and bounds. Patterns are ignored. */
export function exampleOf(root: JsonObject): JsonObject {
  let made = 0

  function valueFor(schema: unknown, depth: number): unknown {
    if (!isObject(schema) || ++made > MAX_VALUES) return null
    if ('const' in schema) return schema.const
    if (Array.isArray(schema.enum)) return schema.enum[0]
    if (typeof schema.$ref === 'string') return valueFor(resolve(root, schema.$ref), depth + 1)
    const choices = schema.anyOf ?? schema.oneOf
    if (Array.isArray(choices)) return valueFor(choices.at(depth < OPTIONAL_DEPTH ? 0 : -1), depth + 1)
    switch ([schema.type].flat()[0]) {
      case 'string':
        return stringFor(schema)
      case 'number':
      case 'integer':
        return numberFor(schema)
      case 'boolean':
        return true
      case 'null':
        return null
      case 'array': {
        const wanted = Math.max(numberOr(schema.minItems, 0), depth < OPTIONAL_DEPTH ? 1 : 0)
        const length = Math.min(wanted, numberOr(schema.maxItems, Infinity), MAX_VALUES - made)
        return Array.from({ length }, () => valueFor(schema.items, depth + 1))
      }
      default: {
        const fields = Object.entries(isObject(schema.properties) ? schema.properties : {})
        const wanted = fields.filter(([name]) => depth < OPTIONAL_DEPTH || [schema.required].flat().includes(name))
        return Object.fromEntries(wanted.map(([name, inner]) => [name, valueFor(inner, depth + 1)]))
      }
    }
  }

  const example = valueFor(root, 0)
  return isObject(example) ? example : {}
}

function resolve(root: JsonObject, pointer: string): unknown {
  const path = pointer.split('/').slice(1)
  return path.reduce<unknown>((inner, name) => (isObject(inner) ? inner[name] : undefined), root)
}

function stringFor({ format, minLength, maxLength }: JsonObject): string {
  const padded = 'example'.padEnd(Math.min(numberOr(minLength, 0), MAX_VALUES), '.')
  return FORMATS.get(format) ?? padded.slice(0, numberOr(maxLength, Infinity))
}

function numberFor({ type, minimum, maximum, exclusiveMinimum, exclusiveMaximum }: JsonObject): number {
  const [above, below] = [numberOr(exclusiveMinimum, -Infinity), numberOr(exclusiveMaximum, Infinity)]
  const [low, high] = [numberOr(minimum, above), numberOr(maximum, below)]
  const fits = (value: number): boolean => value >= low && value > above && value <= high && value < below
  const whole = [1, Math.ceil(low), Math.floor(low) + 1, Math.floor(high), Math.ceil(high) - 1].find(fits)
  return whole ?? (type === 'integer' ? 1 : (low + high) / 2)
}
