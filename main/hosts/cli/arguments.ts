// Parsers for commander. They check only an argument's syntax, and the core validates its value.
import { InvalidArgumentError } from 'commander'
import { PROTOCOLS } from '#main/protocols/table.ts'
import { parseJson } from '#shared/json.ts'

const MAX_TIMEOUT_SECONDS = 86_400
const MAX_PORT = 65_535
const TAKES_A_WORD = new Set<unknown>(['choice', 'text'])

export function parseNumber(text: string): number {
  if (text.trim() === '' || !Number.isFinite(Number(text))) throw new InvalidArgumentError('Expected a number.')
  return Number(text)
}

/** Takes seconds and gives milliseconds. */
export function parseTimeout(text: string): number {
  const seconds = parseNumber(text)
  if (seconds > 0 && seconds <= MAX_TIMEOUT_SECONDS) return Math.ceil(seconds * 1000)
  throw new InvalidArgumentError(`Expected more than 0 and at most ${MAX_TIMEOUT_SECONDS} seconds.`)
}

const UNIT_MS: Partial<Record<string, number>> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000 }

/** The milliseconds in a duration such as `15m`. Undefined for any other text. */
export function durationMs(text: string): number | undefined {
  const unit = UNIT_MS[/^[1-9]\d{0,5}([smhd])$/.exec(text)?.[1] ?? '']
  return unit && Number.parseInt(text) * unit
}

export function parsePort(text: string): number {
  if (/^\d+$/.test(text) && Number(text) <= MAX_PORT) return Number(text)
  throw new InvalidArgumentError(`Expected a port from 0 to ${MAX_PORT}.`)
}

export function parsePair(text: string): [name: string, value: string] {
  const equals = text.indexOf('=')
  if (equals < 1) throw new InvalidArgumentError('Expected a name, "=" and a value.')
  return [text.slice(0, equals), text.slice(equals + 1)]
}

/** The value is JSON. For an option that takes a word, the quotes may be left out, since shells eat them. */
export function parseOption(text: string): [name: string, value: unknown] {
  const [name, typed] = parsePair(text)
  const value = parseJson(typed)
  if (value !== undefined) return [name, value]
  if (PROTOCOLS.some(({ options }) => TAKES_A_WORD.has(options[name]?.control?.type))) return [name, typed]
  throw new InvalidArgumentError(`The value must be JSON. Quote text, as in '${name}="text"'.`)
}

/** Takes a protocol's id or nickname, and gives its id. */
export function parseProtocol(text: string): string {
  return PROTOCOLS.find(({ nickname }) => nickname === text)?.id ?? text
}

/** Makes a flag repeatable. */
export function each<Value>(parse: (text: string) => Value): (text: string, earlier?: Value[]) => Value[] {
  return (text, earlier = []) => [...earlier, parse(text)]
}

/** Makes a parser for a comma-separated list of the `known` words. */
export function listOf<Word extends string>(known: readonly Word[], refusal: string): (list: string) => Word[] {
  return (list) =>
    list.split(',').map((typed) => {
      const word = known.find((one) => one === typed.trim())
      if (!word) throw new InvalidArgumentError(refusal)
      return word
    })
}

export function parseCount(text: string): number {
  if (!/^[1-9]\d{0,3}$/.test(text)) throw new InvalidArgumentError('Expected a whole number from 1 to 9999.')
  return Number(text)
}

export function parseTokenCount(text: string): number {
  if (!/^[1-9]\d{0,8}$/.test(text)) throw new InvalidArgumentError('Expected a number of tokens, such as 128000.')
  return Number(text)
}

export function parseWhole(text: string): number {
  if (!/^\d{1,15}$/.test(text)) throw new InvalidArgumentError('Expected a whole number.')
  return Number(text)
}
