import { hash } from 'node:crypto'
import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Message, ModelRequest } from '#shared/neutral.ts'
import {
  type Assertion,
  kindOf,
  MAX_CASES,
  PLACEHOLDER,
  type PromptMessage,
  type RenderedCase,
  type SuiteFile,
} from '#shared/suite-file.ts'
import { checkAssertion } from './check-assertion.ts'
import { MAX_SUITE_MIB } from './folder.ts'
import { Place, shorten } from './place.ts'

const MAX_PER_CASE = 100
/** How deeply variables may be made of other variables. */
const MAX_NESTING = 5
/** How long a large suite may hold the thread at a stretch. */
const SLICE_MS = 10

/** Where a suite's parts stood in its files. */
interface Origins {
  suite: Place
  prompts: Place[]
  tests: Place[]
}

/** Every case under every prompt. Whatever could not run is refused here, before anything is sent. */
export async function renderCases(suite: SuiteFile, origins?: Origins): Promise<RenderedCase[]> {
  const top = origins?.suite ?? Place.named('tests')
  const prompts = (suite.prompts.length > 0 ? suite.prompts : ['{{prompt}}']).map((prompt): PromptMessage[] =>
    typeof prompt === 'string' ? [{ role: 'user', content: prompt }] : prompt,
  )
  if (suite.tests.length === 0) throw top.fault('suite_empty')
  if (suite.tests.length * prompts.length > MAX_CASES) throw top.fault('suite_too_many_cases', { max: MAX_CASES })
  for (const [index, prompt] of prompts.entries()) {
    for (const { content } of prompt)
      checkTemplate(content, origins?.prompts[index] ?? Place.named(`prompts #${index + 1}`))
  }

  const cases: RenderedCase[] = []
  const repeats = new Map<string, number>()
  let size = 0
  let sliceStart = performance.now()
  for (const [test_index, test] of suite.tests.entries()) {
    if (performance.now() - sliceStart > SLICE_MS) sliceStart = await nextTurn().then(() => performance.now())
    const place = origins?.tests[test_index] ?? Place.named(`#${test_index + 1}`)
    const spend = (length: number): void => {
      size += length
      if (size > MAX_SUITE_MIB * 2 ** 20) throw place.fault('suite_too_large', { max: MAX_SUITE_MIB })
    }
    const vars = { ...suite.defaultTest.vars, ...test.vars }
    const defaults = suite.defaultTest.assert
    checkCaseSize(Object.keys(vars).length, defaults.length + test.assert.length, place)
    const fill = filler(vars, place, spend)

    const assert: Assertion[] = []
    for (const [index, given] of [...defaults, ...test.assert].entries()) {
      const own = index - defaults.length
      const defaultPlace = origins?.suite.at('defaultTest', 'assert', index) ?? Place.named('defaultTest')
      const at = own < 0 ? defaultPlace : place.at('assert', own)
      const assertion = fillAssertion(given, (text) => fill(checkTemplate(text, at)))
      spend(JSON.stringify(assertion).length * prompts.length)
      await checkAssertion(assertion, at)
      assert.push(assertion)
    }
    const label =
      test.description?.trim() ||
      Object.values(test.vars)
        .filter(Boolean)
        .map((text) => shorten(text))
        .join(' · ')
    for (const [prompt_index, prompt] of prompts.entries()) {
      spend(Object.values(vars).reduce((sum, text) => sum + text.length, 0))
      const messages = prompt.map(({ role, content }) => ({ role, content: fill(content) }))
      const asked = messages.findLast(({ role, content }) => role === 'user' && content.trim())
      if (!asked) throw place.fault('suite_prompt_empty')
      const digest = hash('sha256', JSON.stringify([messages, assert.map(identityOf)])).slice(0, 16)
      const repeat = (repeats.get(digest) ?? 0) + 1
      repeats.set(digest, repeat)
      const line = shorten(label || asked.content)
        .replaceAll(/\s+/g, ' ')
        .trim()
      const name = prompts.length > 1 ? `${line} [${prompt_index + 1}]` : line
      cases.push({ key: `${digest}-${repeat}`, name, test_index, prompt_index, vars, messages, assert })
    }
  }
  return cases
}

const identityOf = ({ type, value, threshold }: Assertion): unknown[] => [type, value, threshold]

export function checkCaseSize(variables: number, assertions: number, place: Place): void {
  if (Math.max(variables, assertions) > MAX_PER_CASE) throw place.fault('suite_case_too_large', { max: MAX_PER_CASE })
}

/** Refuses the rest of promptfoo's template language: filters, expressions, tags and comments. */
function checkTemplate(template: string, place: Place): string {
  const rest = template.replaceAll(PLACEHOLDER, '_')
  const found = /\{\{.{0,80}?\}\}|\{%.{0,80}?%\}|\{#.{0,200}?#\}|\{[{%].{0,40}/s.exec(rest)
  if (found) throw place.fault('suite_template', { name: shorten(found[0]) })
  return template
}

/** Fills templates with one case's variables. In a value, braces that name no other variable are just text. */
function filler(vars: Record<string, string>, place: Place, spend: (length: number) => void): (text: string) => string {
  const values = new Map<string, string>()
  function fill(text: string, within: string[]): string {
    spend(text.length)
    return text.replaceAll(PLACEHOLDER, (placeholder, spaced: string) => {
      const name = spaced.trim()
      const given = Object.hasOwn(vars, name) ? vars[name] : undefined
      if (given === undefined && within.length === 0) throw place.fault('suite_variable_missing', { name })
      if (given === undefined || within.includes(name) || within.length > MAX_NESTING) return placeholder
      // As in promptfoo, the line break that ends a YAML block is not part of the value.
      const value = values.get(name) ?? fill(given.replace(/\n$/, ''), [...within, name])
      values.set(name, value)
      spend(value.length)
      return value
    })
  }
  return (text) => fill(text, [])
}

function fillAssertion(assertion: Assertion, fill: (text: string) => string): Assertion {
  const { value } = assertion
  if (typeof value === 'string') return { ...assertion, value: fill(value) }
  if (!Array.isArray(value)) return assertion
  return { ...assertion, value: value.map((item) => (typeof item === 'string' ? fill(item) : item)) }
}

export function requestOf({ messages }: Pick<RenderedCase, 'messages'>): ModelRequest {
  const system = messages.flatMap(({ role, content }) => (role === 'system' ? content : [])).join('\n\n')
  const turns = messages.flatMap(({ role, content: text }): Message[] =>
    role === 'system' ? [] : [{ role, content: [{ type: 'text', text }] }],
  )
  return { ...(system && { system }), messages: turns }
}

export function needsJudge(cases: Pick<RenderedCase, 'assert'>[]): boolean {
  return cases.some(({ assert }) => assert.some(({ type }) => kindOf(type) === 'llm-rubric'))
}
