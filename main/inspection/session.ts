// Sends a check's requests by the path of real calls, within the inspection's cap.
import { setTimeout as sleep } from 'node:timers/promises'
import { ChatCall } from '#main/client/chat-call.ts'
import { type CallPlan, Dispatcher } from '#main/client/dispatcher.ts'
import type { ModelCall } from '#main/client/model-call.ts'
import { activeTime } from '#main/events/clock.ts'
import type { Meters } from '#main/gateway/limits/meters.ts'
import type { GatewayParts } from '#main/gateway/server.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import type { Adjustment } from '#main/protocols/sending/request-format.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { type BlockEvent, type ModelRequest, type Reply, textOf } from '#shared/neutral.ts'
import type { Allowance, Size } from './allowance.ts'
import { isolatedParts, type SharedParts } from './isolated-parts.ts'
import { askUnmended, type UnmendedSettings } from './unmended.ts'

const ANSWER_TOKENS = 200
/** Room for a model that thinks before it answers. */
const REASONING_TOKENS = 4096
const SILENCE_MS = 60_000
/** A local server may take this long over each token of a prompt, in silence. */
const MS_PER_PROMPT_TOKEN = 20
/** Added to the silence limit to give a deadline, which cuts off a reply that never ends. */
const REPLY_MS = 120_000
/** After this many timeouts in a row, each request gets only a share of the usual time, until one is answered. */
const FULL_TIMEOUTS = 2
const SHORT_TIMEOUT_SHARE = 1 / 6
/** In characters. No check asks for a tenth of this, even with reasoning. */
const LONGEST_REPLY = 200_000
const LONGEST_WAIT_MS = 20_000
const USUAL_WAIT_MS = 1000

/** The model under inspection. */
export interface Subject {
  /** Its facts are the claims alone: nothing that was measured earlier. */
  snapshot: ModelSnapshot
  /** The context window to test for. Null where nobody claims one. */
  claimed_window: number | null
}

export interface SessionParts extends SharedParts {
  gateway: GatewayParts & { meters: () => Promise<Meters> }
}

export interface AskOptions {
  /** Sends it with no mend and no file replaced by text, so that a refusal is thrown. */
  unmended?: true | Pick<UnmendedSettings, 'amend'>
  stream?: boolean
  /** Our own count of the prompt, where it is known. Otherwise it is estimated. */
  input_tokens?: number
  /** The output to allow for the answer. A model that thinks gets more. A request's own limit is sent as it is. */
  answer_tokens?: number
}

export interface Answer {
  reply: Reply
  text: string
  /** The log record of the request that answered, with its times and cost. */
  request: RequestRecord
  /** How the request that answered differed from what was asked for, mends included. */
  adjustments: Adjustment[]
  /** For a stream, each event with its time in milliseconds since the request began. */
  events: (BlockEvent & { at: number })[]
  /** It came only after a rate limit or a transient failure. */
  was_retried: boolean
}

export class Session {
  readonly subject: Subject
  readonly allowance: Allowance
  readonly signal: AbortSignal
  readonly parts: SessionParts
  readonly #shared = new Map<unknown, Promise<unknown>>()
  readonly #timeout_ms: number | undefined
  readonly #dispatcher: Dispatcher
  #thinks = false
  #timeouts = 0

  constructor(parts: SessionParts, subject: Subject, allowance: Allowance, signal: AbortSignal, timeout_ms?: number) {
    this.parts = parts
    this.#dispatcher = new Dispatcher(isolatedParts(parts))
    this.subject = subject
    this.allowance = allowance
    this.signal = signal
    this.#timeout_ms = timeout_ms
  }

  /** Throws `Unaffordable`, or the call's error. An empty reply is thrown too, as the error's `partial`. */
  ask(request: ModelRequest, options: AskOptions = {}): Promise<Answer> {
    const send = (was_retried: boolean): Promise<Answer> => this.#send(request, options, was_retried)
    return this.withRetry(send, { has_own_limit: Boolean(request.max_output_tokens) })
  }

  /** Sends again after a rate limit or a transient failure, and with more room once the model turns out to think. */
  async withRetry<Result>(
    send: (was_retried: boolean) => Promise<Result>,
    { has_own_limit = false } = {},
  ): Promise<Result> {
    for (let hasWaited = false; ;) {
      try {
        return await send(hasWaited)
      } catch (thrown) {
        const { code, details } = asModelbayError(thrown)
        const wait = details.retry_after_ms ?? USUAL_WAIT_MS
        const isTransient = traitsOf(code).retryable && code !== 'MODEL_TIMEOUT' && wait <= LONGEST_WAIT_MS
        if (code === 'MODEL_OUTPUT_TRUNCATED' && !this.#thinks && !has_own_limit) this.#thinks = true
        else if (hasWaited || !isTransient) throw thrown
        else {
          hasWaited = true
          await sleep(wait, undefined, { signal: this.signal })
        }
      }
    }
  }

  /** The output limit that `ask` would send. */
  outputTokens(answer_tokens = ANSWER_TOKENS): number {
    return answer_tokens + (this.#thinks ? REASONING_TOKENS : 0)
  }

  /** Runs a measurement once, for all the checks that need it. */
  shared<Result>(measure: (session: Session) => Promise<Result>): Promise<Result> {
    if (!this.#shared.has(measure)) this.#shared.set(measure, measure(this))
    return this.#shared.get(measure) as Promise<Result>
  }

  /** Runs one call to the model: within the cap, in bounded time, and logged as an inspection's. */
  async call<Result>(
    size: Size,
    work: (call: ModelCall) => Promise<Result>,
    { onRequest, signal, ...rest }: Partial<CallPlan> & { onRequest?: (request: RequestRecord) => void } = {},
  ): Promise<Result> {
    const { snapshot } = this.subject
    this.allowance.require(size)
    const share = this.#timeouts < FULL_TIMEOUTS ? 1 : SHORT_TIMEOUT_SHARE
    const timeout_ms = this.#timeout_ms ?? SILENCE_MS * share + size.input_tokens * MS_PER_PROMPT_TOKEN
    const plan = {
      ...rest,
      signal: signal ? AbortSignal.any([this.signal, signal]) : this.signal,
      once: true,
      timeout_ms,
      deadline: activeTime() + timeout_ms + REPLY_MS * share,
    }
    const record = (request: RequestRecord): void => {
      this.#timeouts = request.error_code === 'MODEL_TIMEOUT' ? this.#timeouts + 1 : 0
      this.allowance.charge(request, size.input_tokens)
      onRequest?.(request)
    }
    const target = { workspace: snapshot.tenant_id, purpose: 'inspection', onRequest: record } as const
    return this.#dispatcher.call(target, [snapshot], plan, work)
  }

  async #send(wanted: ModelRequest, options: AskOptions, was_retried: boolean): Promise<Answer> {
    const { stream, unmended, input_tokens = estimateTokens(wanted) } = options
    const max_output_tokens = wanted.max_output_tokens ?? this.outputTokens(options.answer_tokens)
    const sent = { ...wanted, max_output_tokens }
    const seen: Pick<Answer, 'adjustments' | 'events'> = { adjustments: [], events: [] }
    const tooLong = new AbortController()
    const began = performance.now()
    let length = 0
    function onBlock(event: BlockEvent): void {
      length += event.type === 'block_delta' ? event.delta.length : 1
      if (length > LONGEST_REPLY) tooLong.abort()
      else seen.events.push({ ...event, at: performance.now() - began })
    }
    const settings = {
      onBlock: stream ? onBlock : undefined,
      onAdjusted: (adjustments: Adjustment[]) => void (seen.adjustments = adjustments),
    }
    const requests: RequestRecord[] = []
    const reply = await this.call(
      { input_tokens, output_tokens: max_output_tokens },
      (call) =>
        unmended
          ? askUnmended(call, sent, { ...settings, ...(unmended !== true && unmended) })
          : new ChatCall(call, { ...settings, max_body_bytes: Infinity }).ask(sent),
      { signal: tooLong.signal, onRequest: (request) => requests.push(request) },
    ).catch((thrown: unknown) => {
      if (!tooLong.signal.aborted) throw thrown
    })
    const text = textOf(reply?.content ?? [])
    const reasoning = textOf(reply?.content ?? [], 'reasoning')
    if (!reply || text.length + reasoning.length > LONGEST_REPLY) throw new ModelbayError('MODEL_INVALID_RESPONSE')
    if (reply.usage.reasoning_tokens || reasoning) this.#thinks = true
    return { ...seen, reply, text, was_retried, request: requests.at(-1) as RequestRecord }
  }
}
