import { isObject, type JsonObject } from '#shared/json.ts'
import type { CommonOptions } from '../common-options.ts'
import type { Protocol } from '../protocol.ts'

/** The body with the options that land in it, then the vendor's own fields. */
export function withOptions(body: JsonObject, protocol: Protocol, options: CommonOptions): JsonObject {
  let merged = body
  for (const [key, value] of Object.entries(options)) {
    const path = protocol.options[key]?.field?.split('.')
    if (path)
      merged = merge(merged, path.reduceRight<unknown>((inner, name) => ({ [name]: inner }), value) as JsonObject)
  }
  return options.extra_body ? merge(merged, options.extra_body) : merged
}

function merge(base: JsonObject, over: JsonObject): JsonObject {
  const entries = Object.entries(over).map(([key, value]): [string, unknown] => {
    const under = base[key]
    return [key, isObject(under) && isObject(value) ? merge(under, value) : value]
  })
  return { ...base, ...Object.fromEntries(entries) }
}

/** The object, or undefined where none of its fields is set, so that an empty one is not sent. */
export function unlessEmpty<Fields extends object>(fields: Fields): Fields | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined
}
