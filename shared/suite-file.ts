// A suite, as the editor holds it and the store keeps it. The names are promptfoo's, whose files it reads and writes.
import { z } from 'zod'
import type { ErrorReason } from './errors.ts'

export const MAX_CASES = 10_000

export const ASSERTION_KINDS = [
  'equals',
  'contains',
  'icontains',
  'contains-any',
  'contains-all',
  'starts-with',
  'regex',
  'is-json',
  'latency',
  'cost',
  'llm-rubric',
] as const
export type AssertionKind = (typeof ASSERTION_KINDS)[number]
export type AssertionType = AssertionKind | `not-${AssertionKind}`
export const ASSERTION_TYPES = ASSERTION_KINDS.flatMap((kind): AssertionType[] => [kind, `not-${kind}`])

export function kindOf(type: AssertionType): AssertionKind {
  return type.replace(/^not-/, '') as AssertionKind
}

export const assertionSchema = z.strictObject({
  type: z.enum(ASSERTION_TYPES),
  /** Text suits every kind: a list may be written with commas, and a schema as JSON or YAML. */
  value: z.union([z.string(), z.array(z.unknown()), z.record(z.string(), z.unknown())]).optional(),
  /** Milliseconds for `latency`, US dollars for `cost`, and the least score for `llm-rubric`. */
  threshold: z.number().nonnegative().optional(),
})
export type Assertion = z.infer<typeof assertionSchema>

const caseSchema = z.strictObject({
  description: z.string().optional(),
  vars: z.record(z.string(), z.string()),
  assert: z.array(assertionSchema),
})
export type SuiteCase = z.infer<typeof caseSchema>

export const promptMessagesSchema = z.array(
  z.strictObject({ role: z.enum(['system', 'user', 'assistant']), content: z.string() }),
)
export type PromptMessage = z.infer<typeof promptMessagesSchema>[number]
export type SuitePrompt = string | PromptMessage[]

/** The shape alone, so that unfinished work can be saved. Rendering its cases finds what cannot run. */
export const suiteFileSchema = z.strictObject({
  description: z.string().optional(),
  /** With none, each case's variable `prompt` is its prompt. */
  prompts: z.array(z.union([z.string(), promptMessagesSchema])),
  defaultTest: caseSchema.omit({ description: true }),
  tests: z.array(caseSchema).max(MAX_CASES),
})
export type SuiteFile = z.infer<typeof suiteFileSchema>

/** One case under one prompt, with its variables filled in: a row of the grid. */
export interface RenderedCase {
  /** The same for the same messages and assertions, wherever the case moves. Unique within a suite. */
  key: string
  /** The description, or else the variables' values, on one short line. */
  name: string
  test_index: number
  prompt_index: number
  vars: Record<string, string>
  messages: PromptMessage[]
  /** The default assertions, then the case's own. */
  assert: Assertion[]
}

/** `error` means that it could not be decided, as when a cost is unknown. A `not-` never turns that into a pass. */
export type Outcome = 'passed' | 'failed' | 'error'

export interface AssertionResult {
  assertion: Assertion
  outcome: Outcome
  model_graded: boolean
  /** Why it did not pass, or the judge's reason: a sentence of `locales/<language>/reasons/`, with its values. */
  reason: ErrorReason | null
  params: Record<string, string | number>
  /** That sentence in English, or empty. */
  message: string
}

export interface Grade {
  outcome: Outcome
  assertions: AssertionResult[]
}

const NAME = String.raw`[\p{L}\p{M}\p{N}_][\p{L}\p{M}\p{N}_. -]{0,199}`
export const PLACEHOLDER = new RegExp(String.raw`\{\{\s*(${NAME})\s*\}\}`, 'gu')

/** The variables that a suite's prompts use, in order. */
export function variablesOf(prompts: SuitePrompt[]): string[] {
  if (prompts.length === 0) return ['prompt']
  const texts = prompts.flat().map((part) => (typeof part === 'string' ? part : part.content))
  return [...new Set(texts.flatMap((text) => [...text.matchAll(PLACEHOLDER)].map(([, name = '']) => name.trim())))]
}
