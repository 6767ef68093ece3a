// Fits a request to a model, for the test, the client and the gateway alike. The caller's value wins over the model's,
// within the protocol's range and the model's output limit.
import { hash } from 'node:crypto'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { RequestControl } from '#main/protocols/driver/exchange.ts'
import { reasoningBudget, tokenLimit } from '#main/protocols/sending/reasoning-budget.ts'
import type { Adjustment } from '#main/protocols/sending/request-format.ts'
import type { RawTuning } from '#main/protocols/serving/adapter.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { approximate } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import { type Changes, MENDS, type Refusal, type Sender, type Tuning } from './mends.ts'

type Model = Pick<ModelSnapshot, 'id' | 'security_revision' | 'temperature' | 'max_output_tokens'>

/** Where one attempt goes. Each adjustment is added to the trace in `control`, and so reaches the call log. */
export interface FitTarget {
  snapshot: Model
  endpoint: Endpoint
  control: RequestControl
}

/** The changes that have worked, so that later requests with the same model and tuning need not be refused first. */
export type MendCache = Map<string, Changes>

/** What one call has found out about the model that it is trying. */
interface Progress extends Omit<Refusal, 'message'> {
  model: Model
  /** The message of the last refusal that was mended. */
  lastMended?: string
  /** The same refusal came twice, so one of the changes was needless and must not be cached. */
  hasNeedlessChange?: boolean
}

/** Serves one call. Fit each attempt, and then report its outcome to `mend` or `succeeded`. */
export class RequestFitter {
  readonly #sender: Sender
  readonly #cache: MendCache | undefined
  #progress: Progress | undefined

  constructor(sender: Sender, cache?: MendCache) {
    this.#sender = sender
    this.#cache = cache
  }

  /** `answer_tokens` is the output to allow for the answer if neither the request nor the model sets a limit. */
  fit(
    wanted: ModelRequest,
    target: FitTarget,
    answer_tokens?: number,
  ): { request: ModelRequest; answer_tokens?: number; json_by_prompt?: boolean } {
    const { protocol, options } = target.endpoint
    const progress = this.#progressWith(target.snapshot, wanted)
    const request = fitTuning(wanted, progress, target, protocol.max_temperature, answer_tokens !== undefined)
    request.reasoning_effort ??= options.reasoning_effort
    progress.limit = tokenLimit({ request, answer_tokens }, reasoningBudget({ request, options })) ?? 0
    return { request, answer_tokens, json_by_prompt: progress.changes.json_by_prompt }
  }

  /** The client and the endpoint share a protocol here, so the range of a temperature is left to the two of them. */
  fitPassedOn(wanted: RawTuning, target: FitTarget): RawTuning {
    const progress = this.#progressWith(target.snapshot, wanted)
    const tuning = fitTuning(wanted, progress, target, Infinity, false)
    progress.limit = Number(tuning.max_output_tokens) || 0
    return tuning
  }

  /** Returns true if the next attempt will be changed in answer to this error, and is worth sending. */
  mend(error: ModelbayError): boolean {
    const progress = this.#progress
    if (!progress || error.code !== 'MODEL_INVALID_REQUEST') return false
    const message = debugRecordOf(error)?.said ?? ''
    if (message === progress.lastMended) progress.hasNeedlessChange = true
    for (const mend of MENDS) {
      const added = mend.senders.includes(this.#sender) && mend.changesFor({ ...progress, message })
      if (!added) continue
      progress.changes = { ...progress.changes, ...added }
      progress.lastMended = message
      return true
    }
    return false
  }

  /** Only now are the changes cached: until a request succeeds with them, they are guesses. */
  succeeded(): void {
    const progress = this.#progress
    if (progress?.lastMended === undefined || progress.hasNeedlessChange) return
    this.#cache?.set(this.#cacheKey(progress), { ...progress.changes, prompt_limit: undefined })
  }

  /** Notes the latest request. Starts afresh when a route moves on to another model. */
  #progressWith(model: Model, request: Tuning): Progress {
    const wanted = { ...request, temperature: request.temperature ?? model.temperature ?? undefined }
    if (this.#progress?.model === model) return Object.assign(this.#progress, { wanted })
    const progress = { model, wanted, changes: {}, limit: 0 }
    if (this.#cache?.size) progress.changes = this.#cache.get(this.#cacheKey(progress)) ?? {}
    return (this.#progress = progress)
  }

  /** An endpoint may refuse just one value or one combination, so the key holds all of the tuning but the limit. */
  #cacheKey({ model, wanted }: Progress): string {
    const { temperature, top_p, top_k, reasoning_effort, tools, tool_choice, json } = wanted
    const tuning = [temperature, top_p, top_k, reasoning_effort, Boolean(tools), tool_choice, json]
    return hash('sha256', JSON.stringify([this.#sender, model.id, model.security_revision, ...tuning]), 'base64')
  }
}

function fitTuning<Given extends Tuning>(
  wanted: Given,
  { model, changes }: Progress,
  { endpoint, control: { trace = {} } }: FitTarget,
  max_temperature: number,
  hasDefaultLimit: boolean,
): Given {
  const note = (type: Adjustment['type'], field: string): unknown => (trace.adjustments ??= []).push({ type, field })
  function atMost(max: number, field: string, value: unknown): unknown {
    const number = approximate(value)
    if (typeof number !== 'number' || number <= max) return value ?? undefined
    note('lowered', field)
    return max
  }
  const named = Math.min(changes.limit ?? Infinity, changes.prompt_limit ?? Infinity)
  // A default limit that the endpoint has refused is lowered like any other.
  const fallback = hasDefaultLimit && named < Infinity ? Infinity : undefined
  const limit = wanted.max_output_tokens ?? model.max_output_tokens ?? fallback
  const fitted = {
    ...wanted,
    temperature: atMost(max_temperature, 'temperature', wanted.temperature ?? model.temperature),
    max_output_tokens: atMost(Math.min(named, model.max_output_tokens ?? Infinity), 'max_output_tokens', limit),
  }
  for (const field of changes.dropped ?? []) {
    Object.assign(fitted, { [field]: undefined })
    note('dropped', field)
  }
  fitted.top_p ??= endpoint.options.top_p
  if (changes.json_by_prompt && wanted.json) note('rewritten', 'json_mode')
  return fitted
}
