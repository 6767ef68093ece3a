import { parse } from 'csv-parse/sync'
import { ModelbayError } from '#shared/errors.ts'
import { type Assertion, kindOf } from '#shared/suite-file.ts'
import { compileSchema } from './patterns.ts'
import { type Place, shorten } from './place.ts'

/** Refuses an assertion that could not be graded, or that would hold for any reply. */
export async function checkAssertion({ type, value, threshold }: Assertion, place: Place): Promise<void> {
  const kind = kindOf(type)
  const demand = (holds: boolean): void => {
    if (!holds) throw place.fault('suite_value_missing', { type })
  }
  const invalid = (error: unknown): Error => {
    const problem = error instanceof ModelbayError ? error.toJSON().hint : (error as Error).message
    return place.fault('suite_value_invalid', { type, problem: shorten(problem, 200) })
  }

  if (kind === 'latency' || kind === 'cost') {
    if (threshold === undefined) throw place.fault('suite_threshold_missing', { type })
  } else if (kind === 'equals') {
    demand(value !== undefined)
  } else if (kind === 'contains-any' || kind === 'contains-all') {
    const terms = termsOf(value)
    demand(terms.length > 0 && !terms.includes(''))
  } else if (kind === 'is-json') {
    if (value) await compileSchema(value).catch((error: unknown) => Promise.reject(invalid(error)))
  } else {
    demand(typeof value === 'string' && value !== '')
    try {
      if (kind === 'regex') RegExp(value as string)
    } catch (error) {
      throw invalid(error)
    }
  }
}

/** A list, or text with commas between its terms and quotes around a term that has one. Empty if it is neither. */
export function termsOf(value: Assertion['value']): string[] {
  if (Array.isArray(value)) return value.some((term) => typeof term === 'object') ? [] : value.map(String)
  if (typeof value !== 'string') return []
  try {
    return parse(value, { trim: true, relax_quotes: true, relax_column_count: true }).flat().filter(Boolean)
  } catch {
    return value.split(',').map((term) => term.trim())
  }
}
