// Regular expressions and JSON schemas: assertions that could take any length of time, so they run under a time limit.
import { createContext, Script } from 'node:vm'
import type { Options, ValidateFunction } from 'ajv'
import QuickLRU from 'quick-lru'
import { z } from 'zod'
import { readYamlText } from '#main/transfer/yaml-text.ts'
import { isObject, parseJson } from '#shared/json.ts'
import type { Assertion } from '#shared/suite-file.ts'

const PATTERN_LIMIT_MS = 1000
/** For a pattern that has run out of time before, so that it does not cost a second in every cell of a run. */
const SECOND_CHANCE_MS = 100
const COMPILE_LIMIT_MS = 5000

const FORMATS: Record<string, z.ZodType> = {
  date: z.iso.date(),
  'date-time': z.iso.datetime({ offset: true }),
  duration: z.iso.duration(),
  email: z.email(),
  hostname: z.hostname(),
  ipv4: z.ipv4(),
  ipv6: z.ipv6(),
  uri: z.url(),
  url: z.url(),
  uuid: z.guid(),
}

/** As in promptfoo, an unknown keyword or format is a fault: it would otherwise check nothing, in silence. */
const OPTIONS: Options = {
  logger: false,
  inlineRefs: false,
  formats: Object.fromEntries(
    Object.entries(FORMATS).map(([name, format]) => [name, (text: string) => format.safeParse(text).success]),
  ),
}

const validators = new QuickLRU<string, ValidateFunction>({ maxSize: 500 })
const slow = new QuickLRU<unknown, true>({ maxSize: 500 })
const context = createContext()
const callWork = new Script('work()')

/** `vm` is here for its timeout alone, which can interrupt a regular expression. Nothing of the suite's is run as code. */
function within<Result>(timeout: number, work: () => Result): Result {
  return callWork.runInContext(Object.assign(context, { work }), { timeout }) as Result
}

export async function compileSchema(given: NonNullable<Assertion['value']>): Promise<ValidateFunction> {
  const key = JSON.stringify(given)
  const known = validators.get(key)
  if (known) return known
  const document = typeof given === 'string' ? readYamlText(given, 'suite') : given
  if (!isObject(document)) throw new Error('schema must be object')
  // An asynchronous validator returns a promise, which would count as a pass.
  const { $schema, $async: _, ...schema } = document
  const Validator = /20(19|20)-/.test(String($schema))
    ? (await import('ajv/dist/2020.js')).Ajv2020
    : (await import('ajv')).Ajv
  const validate = within(COMPILE_LIMIT_MS, () => new Validator(OPTIONS).compile(schema))
  validators.set(key, validate)
  return validate
}

/** `problem` is what a schema found wrong. Null means that the work ran out of time or stack. */
export type Match = { holds: boolean; problem?: string } | null

export function matchRegex(pattern: string, text: string): Match {
  return bounded(pattern, () => ({ holds: new RegExp(pattern).test(text) }))
}

export async function matchSchema(schema: NonNullable<Assertion['value']>, json: string): Promise<Match> {
  const validate = await compileSchema(schema)
  return bounded(validate, () => {
    const holds = validate(parseJson(json))
    const [error] = validate.errors ?? []
    return { holds, problem: error && `${error.instancePath} ${error.message}`.trim() }
  })
}

function bounded(pattern: string | ValidateFunction, work: () => Match): Match {
  try {
    return within(slow.has(pattern) ? SECOND_CHANCE_MS : PATTERN_LIMIT_MS, work)
  } catch {
    slow.set(pattern, true)
    return null
  }
}
