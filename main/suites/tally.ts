import type { RequestRecord } from '#shared/activity.ts'
import { totalCost } from '#shared/costs.ts'
import { median } from '#shared/median.ts'
import type { Outcome } from '#shared/suite-file.ts'
import type { CaseResult, Score } from '#shared/suites.ts'

/** One model's results in a run, as they come in. */
export class Tally {
  readonly requests: RequestRecord[] = []
  /** By row, then by repeat. */
  readonly results: (CaseResult | undefined)[][]
  readonly #model: Pick<Score, 'model_id' | 'model_name'>

  constructor(model: Pick<Score, 'model_id' | 'model_name'>, rows: number, repeat: number) {
    this.#model = model
    this.results = Array.from({ length: rows }, () => Array<CaseResult | undefined>(repeat).fill(undefined))
  }

  verdicts(): (Outcome | null)[] {
    return this.results.map((repeats) => {
      const outcomes = repeats.map((result) => result?.outcome)
      if (outcomes.includes('failed')) return 'failed'
      if (outcomes.includes('error')) return 'error'
      return outcomes.includes(undefined) ? null : 'passed'
    })
  }

  /** `before` has the earlier verdict of each row. */
  score(before: (Outcome | null)[] = []): Score {
    const all = this.results.flat()
    const count = (outcome?: Outcome): number => all.filter((result) => result?.outcome === outcome).length
    const verdicts = this.verdicts()
    const changed = (from: Outcome, to: Outcome): number =>
      verdicts.filter((verdict, row) => verdict === to && before[row] === from).length
    return {
      ...this.#model,
      passed: count('passed'),
      failed: count('failed'),
      errors: count('error'),
      not_run: count(undefined),
      cost: totalCost(this.requests),
      latency_p50_ms: median(all.flatMap((result) => result?.latency_ms ?? [])),
      regressed: changed('passed', 'failed'),
      fixed: changed('failed', 'passed'),
    }
  }
}
