import { isObject, type JsonObject } from '#shared/json.ts'
import type { CommonOptions } from '../options/common-options.ts'
import type { Protocol } from '../protocol.ts'

/** The body with the options that land in it, then the vendor's own fields. */
export function withOptions(body: JsonObject, protocol: Protocol, options: CommonOptions): JsonObject {
  return withExtraBody(merge(body, optionFields(protocol, options)), options)
}

/** As `withOptions`, for a gateway client's own body: its fields win over the options, and lose those to omit. */
export function underOptions(body: JsonObject, protocol: Protocol, options: CommonOptions): JsonObject {
  const merged = withExtraBody(merge(optionFields(protocol, options), body), options)
  return (options.omit ?? []).reduce((rest, path) => without(rest, path.split('.')) as JsonObject, merged)
}

function optionFields(protocol: Protocol, options: CommonOptions): JsonObject {
  let fields: JsonObject = {}
  for (const [key, value] of Object.entries(options)) {
    const path = protocol.options[key]?.field?.split('.')
    if (path)
      fields = merge(fields, path.reduceRight<unknown>((inner, name) => ({ [name]: inner }), value) as JsonObject)
  }
  return fields
}

function withExtraBody(body: JsonObject, { extra_body }: CommonOptions): JsonObject {
  return extra_body ? merge(body, extra_body) : body
}

/** A path goes through a list to each of its entries. */
function without(value: unknown, [name = '', ...rest]: string[]): unknown {
  if (Array.isArray(value)) return value.map((entry) => without(entry, [name, ...rest]))
  if (!isObject(value) || !Object.hasOwn(value, name)) return value
  return { ...value, [name]: rest.length > 0 ? without(value[name], rest) : undefined }
}

function merge(base: JsonObject, over: JsonObject): JsonObject {
  if (Object.keys(over).length === 0) return base
  if (Object.keys(base).length === 0) return over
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
