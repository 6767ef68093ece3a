import { isDeepStrictEqual } from 'node:util'
import type { WorkerThread } from '#main/worker/worker-thread.ts'
import { type ErrorInfo, type ErrorReason, invalidInput } from '#shared/errors.ts'
import { parseJson } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import { type Assertion, type AssertionResult, type Grade, kindOf, type Outcome } from '#shared/suite-file.ts'
import { termsOf } from './check-assertion.ts'
import type { Match } from './patterns.ts'
import { shorten } from './place.ts'
import { judgeRequest, readVerdict } from './rubric.ts'

export interface Answer {
  text: string
  latency_ms: number
  cost_usd: number | null
}

export interface Graders {
  worker: Pick<WorkerThread, 'run'>
  /** Sends a request to the judge, and gives the text of its reply. What it throws passes through. */
  judge?: (request: ModelRequest) => Promise<string>
}

/** Whether an assertion holds, before any `not-`, and a sentence that says so. Null is undecided. */
interface Finding {
  holds: boolean | null
  reason: ErrorReason
  params?: ErrorInfo['params']
}

/**
 * Grades a reply by the assertions of a rendered case. Any failure fails the case, even if another assertion is
 * undecided.
 */
export async function grade(assertions: Assertion[], answer: Answer, graders: Graders): Promise<Grade> {
  const results: AssertionResult[] = []
  for (const assertion of assertions) {
    const { holds, reason, params = {} } = await examine(assertion, answer, graders)
    const outcome = holds === null ? 'error' : holds === assertion.type.startsWith('not-') ? 'failed' : 'passed'
    const model_graded = kindOf(assertion.type) === 'llm-rubric'
    const wording =
      outcome === 'passed' && !model_graded
        ? { reason: null, params: {}, message: '' }
        : { reason, params, message: invalidInput(null, reason, params).toJSON().hint }
    results.push({ assertion, outcome, model_graded, ...wording })
  }
  const any = (outcome: Outcome): boolean => results.some((result) => result.outcome === outcome)
  return { outcome: any('failed') ? 'failed' : any('error') ? 'error' : 'passed', assertions: results }
}

async function examine(assertion: Assertion, answer: Answer, { worker, judge }: Graders): Promise<Finding> {
  const { text, latency_ms, cost_usd } = answer
  const { value = '', threshold = 0 } = assertion
  const expected = typeof value === 'string' ? value : JSON.stringify(value)
  const quoted = { value: shorten(expected, 200) }
  const found = (holds: boolean, yes: ErrorReason, no: ErrorReason, params: Finding['params'] = quoted): Finding => ({
    holds,
    reason: holds ? yes : no,
    params,
  })
  const contains = (holds: boolean, terms = [expected]): Finding =>
    found(holds, 'grade_contains', 'grade_lacks', { value: shorten(terms.map((term) => `“${term}”`).join(', '), 200) })
  const matched = (match: Match, yes: ErrorReason, no: ErrorReason): Finding =>
    match
      ? found(match.holds, yes, no, { value: shorten(match.problem ?? expected, 200) })
      : { holds: null, reason: 'grade_too_slow' }

  switch (kindOf(assertion.type)) {
    case 'equals': {
      const holds = typeof value === 'string' ? text === value : isDeepStrictEqual(parseJson(text), value)
      return found(holds, 'grade_equal', text.trim() === expected.trim() ? 'grade_spacing' : 'grade_unequal')
    }
    case 'contains':
      return contains(text.includes(expected))
    case 'icontains':
      return contains(text.toLowerCase().includes(expected.toLowerCase()))
    case 'contains-any': {
      const present = termsOf(value).filter((term) => text.includes(term))
      return present.length > 0 ? contains(true, present) : contains(false, termsOf(value))
    }
    case 'contains-all': {
      const missing = termsOf(value).filter((term) => !text.includes(term))
      return missing.length > 0 ? contains(false, missing) : contains(true, termsOf(value))
    }
    case 'starts-with':
      return found(text.startsWith(expected), 'grade_starts', 'grade_starts_otherwise')
    case 'regex':
      return matched(
        await worker.run('suiteFiles', 'regex', { pattern: expected, text }),
        'grade_match',
        'grade_no_match',
      )
    case 'is-json': {
      const isJson = parseJson(text) !== undefined
      if (!isJson || !value) return found(isJson, 'grade_json', 'grade_not_json', {})
      return matched(await worker.run('suiteFiles', 'schema', { schema: value, text }), 'grade_fits', 'grade_misfit')
    }
    case 'latency':
      return found(latency_ms <= threshold, 'grade_quick', 'grade_slow', { value: Math.ceil(latency_ms), threshold })
    case 'cost':
      if (cost_usd === null) return { holds: null, reason: 'grade_cost_unknown' }
      return found(cost_usd <= threshold, 'grade_cheap', 'grade_dear', {
        value: dollars(cost_usd),
        threshold: dollars(threshold),
      })
    case 'llm-rubric': {
      if (!judge) return { holds: null, reason: 'grade_no_judge' }
      const said = await judge(judgeRequest(expected, text))
      const verdict = readVerdict(said, assertion.threshold)
      if (!verdict) return { holds: null, reason: 'grade_no_verdict', params: { value: shorten(said, 200) } }
      return found(verdict.holds, 'grade_rubric_met', 'grade_rubric_unmet', { value: shorten(verdict.reason, 2000) })
    }
  }
}

const dollars = (usd: number): string => usd.toLocaleString('en-US', { maximumFractionDigits: 9 })
