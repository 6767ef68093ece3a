import { setImmediate as nextTurn } from 'node:timers/promises'
import type { Client } from '#main/client/client.ts'
import type { Job, Jobs } from '#main/jobs/jobs.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { totalCost } from '#shared/costs.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { type ModelRequest, textOf } from '#shared/neutral.ts'
import { kindOf, type Outcome, type RenderedCase } from '#shared/suite-file.ts'
import { type CaseResult, NO_RESULT, type PlacedResult, type RunTotals, type SuiteSummary } from '#shared/suites.ts'
import { CallPacer, MOST_AT_ONCE } from './call-pacer.ts'
import { CostCap } from './cost-cap.ts'
import { grade, type Graders } from './format/grade.ts'
import { requestOf } from './format/render-cases.ts'
import type { Callee, RunPlan } from './plan.ts'
import { Tally } from './tally.ts'

interface Parts {
  client: Client
  worker: Graders['worker']
}

export interface EvaluationOptions {
  signal?: AbortSignal
  /** Calls at once for each provider, in place of the usual pace. */
  parallel?: number
  timeout_ms?: number
  onResult?: (result: PlacedResult) => void
}

const CAPPED = new ModelbayError('MODEL_CANCELLED', { reason: 'suite_capped' })

/** One run of a suite: a job with a task for each model, which sends the cases and grades the replies. */
export class Evaluation {
  readonly plan: RunPlan
  /** In the order of the plan's models. */
  readonly tallies: Tally[]
  readonly #parts: Parts
  readonly #options: EvaluationOptions
  readonly #pacer: CallPacer
  readonly #cap: CostCap | undefined
  readonly #judgeRequests: RequestRecord[] = []
  #job: Job | undefined

  constructor(parts: Parts, plan: RunPlan, options: EvaluationOptions) {
    this.plan = plan
    this.#parts = parts
    this.#options = options
    this.tallies = plan.models.map(
      ({ id, name }) => new Tally({ model_id: id, model_name: name }, plan.cases.length, plan.repeat),
    )
    // A local server queues calls, and the wait would count against the model.
    const isTimed = plan.cases.some(({ assert }) => assert.some(({ type }) => kindOf(type) === 'latency'))
    this.#pacer = new CallPacer({ remote: options.parallel, local: options.parallel ?? (isTimed ? 1 : undefined) })
    this.#cap = plan.max_cost === null ? undefined : new CostCap(plan.max_cost)
  }

  start(jobs: Jobs, id?: string): Job {
    const { workspace, models } = this.plan
    const summary: SuiteSummary = { kind: 'suite' }
    const tasks = models.map((model, column) => ({
      model: { ...model.members[0], id: model.id, name: model.name },
      run: async (signal: AbortSignal) => {
        await this.#runColumn(model, column, signal)
        if (signal.aborted) throw new ModelbayError('MODEL_CANCELLED')
        return { error: null, key: null }
      },
    }))
    return (this.#job = jobs.start({ id, workspace, tasks, summary, signal: this.#options.signal }))
  }

  /** `before` has the earlier verdicts, by model and row. */
  totals(before: (Outcome | null)[][] = []): RunTotals {
    const { cases, repeat, max_cost, judge } = this.plan
    const status = this.#job?.view.status ?? 'running'
    return {
      status: status === 'finished' && this.#cap?.isReached ? 'capped' : status,
      cases: cases.length,
      repeat,
      max_cost,
      judge: judge && { model_id: judge.id, model_name: judge.name, cost: totalCost(this.#judgeRequests) },
      models: this.tallies.map((tally, column) => tally.score(before[column])),
    }
  }

  async #runColumn(model: Callee, column: number, signal: AbortSignal): Promise<void> {
    const tally = this.tallies[column] as Tally
    const { cases, repeat } = this.plan
    // All the workers draw from this one iterator.
    const queue = cases
      .flatMap((rendered, row) => Array.from({ length: repeat }, (_, attempt) => ({ row, rendered, attempt })))
      .values()
    const work = async (): Promise<void> => {
      for (const { row, rendered, attempt } of queue) {
        // Calls that fail before sending never wait, and thousands of them would hold the thread.
        await nextTurn()
        const result = await this.#runCase(model, rendered, tally, signal)
        if (!result) return
        tally.results[row]?.splice(attempt, 1, result)
        this.#options.onResult?.({ column, row, attempt, result })
      }
    }
    await Promise.all(Array.from({ length: this.#options.parallel ?? MOST_AT_ONCE }, work))
  }

  /** Gives nothing where Stop or the cost cap came first. */
  async #runCase(
    model: Callee,
    rendered: RenderedCase,
    tally: Tally,
    signal: AbortSignal,
  ): Promise<CaseResult | undefined> {
    const requests: RequestRecord[] = []
    const result = { ...NO_RESULT }
    try {
      const text = await this.#ask(model, requestOf(rendered), signal, requests, (id) => (result.call_id = id)).finally(
        () => {
          tally.requests.push(...requests)
          const { usd, unpriced_requests } = totalCost(requests)
          result.cost_usd = unpriced_requests > 0 ? null : usd
        },
      )
      result.reply = text
      // Only the last request is timed, so that a wait for a retry does not count against the model.
      const latency_ms = (result.latency_ms = requests.at(-1)?.latency_ms ?? 0)
      const { judge } = this.plan
      const askJudge = judge
        ? (request: ModelRequest) => this.#ask(judge, request, signal, this.#judgeRequests)
        : undefined
      const answer = { text, latency_ms, cost_usd: result.cost_usd }
      return { ...result, ...(await grade(rendered.assert, answer, { worker: this.#parts.worker, judge: askJudge })) }
    } catch (thrown) {
      const error = asModelbayError(thrown)
      if (error.code === 'MODEL_CANCELLED' && result.reply === null) return undefined
      return { ...result, error: error.toJSON() }
    }
  }

  async #ask(
    model: Callee,
    request: ModelRequest,
    signal: AbortSignal,
    requests: RequestRecord[],
    onCallId?: (id: string) => void,
  ): Promise<string> {
    const [first] = model.members
    const onRequest = (record: RequestRecord): void => {
      requests.push(record)
      this.#pacer.learn(first, record)
      this.#cap?.charge(model, request, record)
    }
    const call = async (): Promise<string> => {
      const target = { workspace: this.plan.workspace, model: { id: model.id }, purpose: 'suite', onRequest } as const
      const { timeout_ms } = this.#options
      const { content } = await this.#parts.client.generateText(target, request, {
        signal,
        timeout_ms,
        onCall: ({ id }) => onCallId?.(id),
      })
      return textOf(content) || textOf(content, 'refusal')
    }
    const text = await this.#pacer.run(first, () => {
      if (signal.aborted) throw new ModelbayError('MODEL_CANCELLED')
      return this.#cap ? this.#cap.spend(model, request, call) : call()
    })
    if (text === undefined) throw CAPPED
    return text
  }
}
