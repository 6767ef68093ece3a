import { isObject, type JsonObject } from '#shared/json.ts'
import type { CommonOptions } from '../options/common-options.ts'
import type { OptionTable } from '../options/option.ts'
import { without } from './paths.ts'
import type { Note, RequestFormat } from './request-format.ts'

/** Applies the protocol's quirks, the options that are fields, and then `extra_body`. */
export function withOptions(
  body: JsonObject,
  protocol: { options: OptionTable; request: RequestFormat },
  options: CommonOptions,
): JsonObject {
  const reshaped = protocol.request.applyQuirks?.(body, options) ?? body
  return merge(merge(optionFields(protocol.options, options), reshaped), options.extra_body ?? {})
}

/** Removes the fields that the model's `omit` option lists. */
export function withoutOmitted(body: JsonObject, { omit = [] }: CommonOptions, note?: Note): JsonObject {
  return omit.reduce((fields, path) => {
    const rest = without(fields, path)
    if (rest !== fields) note?.('dropped', path)
    return rest
  }, body)
}

/** The body's `parallel_tool_calls`, or else the model's, which OpenAI refuses in a request without tools. */
export function parallelToolCalls(body: JsonObject, options: { parallel_tool_calls?: boolean }): unknown {
  const hasTools = Array.isArray(body.tools) && body.tools.length > 0
  return body.parallel_tool_calls ?? (hasTools ? options.parallel_tool_calls : undefined)
}

function optionFields(table: OptionTable, options: CommonOptions): JsonObject {
  let fields: JsonObject = {}
  for (const [key, value] of Object.entries(options)) {
    const path = table[key]?.field?.split('.')
    if (path)
      fields = merge(fields, path.reduceRight<unknown>((inner, name) => ({ [name]: inner }), value) as JsonObject)
  }
  return fields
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

/** Returns undefined if no field is set, so that an empty object is not sent. */
export function unlessEmpty<Fields extends object>(fields: Fields): Fields | undefined {
  return Object.values(fields).some((value) => value !== undefined) ? fields : undefined
}
