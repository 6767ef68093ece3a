import { jsonrepair } from 'jsonrepair'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { ToolDefinition } from '#shared/neutral.ts'
import { object } from '../loose.ts'
import { parseBounded } from '../bounded-json.ts'
import { ENVELOPE_KEYS, INPUT_KEYS, NAME_KEYS, type Opening } from './openings.ts'

export interface TextCall {
  name: string
  input: JsonObject
}

/** Repair can take quadratic time, so one reply gets only this many characters of it. */
const REPAIR_ALLOWANCE = 65_536

const CALL_KEYS = new Set([...NAME_KEYS, ...INPUT_KEYS, 'id', 'type', 'index'])
const PARAMETER = /^\s*<parameter(?: name)?=["']?([^"'<>]{1,200})["']?>/

/** Parses the calls written as text in one reply. A body yields calls only if all of them name declared tools. */
export class CallParser {
  readonly #tools: Map<unknown, ToolDefinition>
  #allowance = REPAIR_ALLOWANCE

  constructor(tools: ToolDefinition[]) {
    this.#tools = new Map(tools.map((tool) => [tool.name, tool]))
  }

  parse({ name, end_tag }: Opening, body: string): TextCall[] {
    if (name === undefined) {
      const calls = unwrap(this.#json(body)).map((value) => this.#call(object(value), body))
      return calls.every((call) => call !== undefined) ? calls : []
    }
    const inner = (end_tag && body.endsWith(end_tag) ? body.slice(0, -end_tag.length) : body).trim()
    const input = inner.startsWith('{') ? this.#json(inner) : this.#parameters(name, inner)
    return isObject(input) && (hasKeys(input) || /^(\{\s*\})?$/.test(inner)) ? [{ name, input }] : []
  }

  /** Whether an unfinished body had got as far as naming a declared tool. */
  namesTool({ name }: Opening, body: string): boolean {
    return this.#tools.has(name ?? /(?:name|tool|function)["']?\s{0,9}:\s{0,9}["']?([\w-]+)/.exec(body)?.[1])
  }

  #call(fields: JsonObject, body: string): TextCall | undefined {
    const tool = NAME_KEYS.map((key) => this.#tools.get(fields[key])).find(Boolean)
    // Any other key makes it data, or the tool's definition quoted back.
    if (!tool || Object.keys(fields).some((key) => !CALL_KEYS.has(key))) return undefined
    const key = INPUT_KEYS.find((candidate) => candidate in fields)
    const written = key ? fields[key] : {}
    const input = typeof written === 'string' ? this.#json(written) : written
    if (!isObject(input)) return undefined
    // Repair must not turn arguments that broke off into none.
    const brokeOff = !hasKeys(input) && (typeof written === 'string' ? written : body).trimEnd().at(-1) !== '}'
    return brokeOff ? undefined : { name: tool.name, input }
  }

  /** Elements hold bare text, so the tool's schema says which of them are JSON. */
  #parameters(name: string, inner: string): JsonObject | undefined {
    const properties = object(this.#tools.get(name)?.parameters.properties)
    const elements = inner.split('</parameter>')
    if (elements.pop() !== '') return undefined
    const entries: [string, unknown][] = []
    for (const element of elements) {
      const [tag, key] = PARAMETER.exec(element) ?? []
      if (!tag || !key) return undefined
      const text = element.slice(tag.length).replaceAll(/^\n|\n$/g, '')
      const { type = 'string' } = object(properties[key])
      const value = [type].flat().includes('string') ? undefined : this.#json(`[${text}]`)
      entries.push([key, Array.isArray(value) && value.length === 1 ? value[0] : text])
    }
    return Object.fromEntries(entries)
  }

  #json(text: string): unknown {
    try {
      const parsed = parseBounded(text)
      if (parsed !== undefined || text.length > this.#allowance) return parsed
      this.#allowance -= text.length
      return parseBounded(jsonrepair(text))
    } catch {
      return undefined
    }
  }
}

const hasKeys = (value: JsonObject): boolean => Object.keys(value).length > 0

/** The calls inside envelopes such as OpenAI's `{ tool_calls: [{ function: … }] }`. */
function unwrap(value: unknown): unknown[] {
  if (Array.isArray(value)) return value.flatMap(unwrap)
  const inner = ENVELOPE_KEYS.map((key) => object(value)[key]).find((held) => held && typeof held === 'object')
  return inner ? unwrap(inner) : [value]
}
