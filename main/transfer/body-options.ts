import { checkOptions } from '#main/protocols/options/options.ts'
import type { Protocol } from '#main/protocols/protocol.ts'
import type { JsonObject } from '#shared/json.ts'
import { passes } from './contents.ts'

/** Options that hold just what a request's field of the same name would. */
export const BODY_OPTIONS = [
  'top_p',
  'seed',
  'frequency_penalty',
  'presence_penalty',
  'parallel_tool_calls',
  'reasoning_effort',
  'thinking',
]

export function accepts(protocol: Protocol, options: JsonObject): boolean {
  return passes(() => checkOptions(protocol, options))
}

/** Sorts another tool's extra request fields into options, `extra_body`, and those that the protocol cannot take. */
export function optionsFromBody(protocol: Protocol, body: JsonObject): { options: JsonObject; refused: string[] } {
  const options: JsonObject = {}
  const extra: [string, unknown][] = []
  const refused: string[] = []
  for (const [name, value] of Object.entries(body)) {
    if (BODY_OPTIONS.includes(name) && accepts(protocol, { [name]: value })) options[name] = value
    else if (accepts(protocol, { extra_body: { [name]: value } })) extra.push([name, value])
    else refused.push(name)
  }
  if (extra.length > 0) options.extra_body = Object.fromEntries(extra)
  return { options, refused }
}
