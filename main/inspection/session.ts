// Sends a check's requests by the path of real calls, within the inspection's cap.
import { setTimeout as sleep } from 'node:timers/promises'
import { ChatCall } from '#main/client/chat-call.ts'
import type { Dispatcher } from '#main/client/dispatcher.ts'
import type { Endpoints } from '#main/client/endpoints.ts'
import { activeTime } from '#main/events/clock.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import type { Adjustment } from '#main/protocols/sending/request-format.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { traitsOf } from '#shared/error-codes.ts'
import { asModelbayError } from '#shared/errors.ts'
import { type BlockEvent, type ModelRequest, type Reply, textOf } from '#shared/neutral.ts'
import type { Allowance } from './allowance.ts'

const ANSWER_TOKENS = 200
/** Room for a model that thinks before it answers. */
const REASONING_TOKENS = 4096
const SILENCE_MS = 60_000
/** A local server may take this long over each token of a prompt, in silence. */
const MS_PER_PROMPT_TOKEN = 20
/** Beyond the silence, so that an endpoint which babbles without end is cut off. */
const REPLY_MS = 120_000
const LONGEST_WAIT_MS = 20_000
const USUAL_WAIT_MS = 1000

/** The model under inspection. */
export interface Subject {
  /** Its facts are the claims alone: nothing that was measured earlier. */
  snapshot: ModelSnapshot
  /** The context window to test for. Null where nobody claims one. */
  claimed_window: number | null
}

export interface SessionParts {
  dispatcher: Dispatcher
  endpoints: Endpoints
}

export interface AskOptions {
  stream?: boolean
  /** Our own count of the prompt, where it is known. Otherwise it is estimated. */
  input_tokens?: number
  /** The output to allow for the answer. A model that thinks gets more. A request's own limit is sent as it is. */
  answer_tokens?: number
  /** Does not try again after a rate limit or a passing failure. */
  once?: boolean
}

export interface Answer {
  reply: Reply
  text: string
  /** Of the request that answered, with its times and cost. */
  request: RequestRecord
  /** How the request that answered differed from what was asked for, mends included. */
  adjustments: Adjustment[]
  /** For a stream, each event with its time in milliseconds since the request began. */
  events: (BlockEvent & { at: number })[]
}

export class Session {
  readonly subject: Subject
  readonly allowance: Allowance
  readonly signal: AbortSignal
  readonly parts: SessionParts
  /** Of all checks so far. */
  readonly answers: Answer[] = []
  readonly #shared = new Map<unknown, Promise<unknown>>()
  readonly #timeout_ms: number | undefined
  #thinks = false

  constructor(parts: SessionParts, subject: Subject, allowance: Allowance, signal: AbortSignal, timeout_ms?: number) {
    this.parts = parts
    this.subject = subject
    this.allowance = allowance
    this.signal = signal
    this.#timeout_ms = timeout_ms
  }

  /** Throws `Unaffordable`, or the call's error. A reply that is empty is an error too, which holds it as `partial`. */
  async ask(request: ModelRequest, options: AskOptions = {}): Promise<Answer> {
    for (let hasWaited = options.once ?? false; ;) {
      try {
        return await this.#send(request, options)
      } catch (thrown) {
        const { code, details } = asModelbayError(thrown)
        const wait = details.retry_after_ms ?? USUAL_WAIT_MS
        if (code === 'MODEL_OUTPUT_TRUNCATED' && !this.#thinks && !request.max_output_tokens) this.#thinks = true
        else if (hasWaited || !traitsOf(code).retryable || code === 'MODEL_TIMEOUT' || wait > LONGEST_WAIT_MS)
          throw thrown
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

  async #send(wanted: ModelRequest, options: AskOptions): Promise<Answer> {
    const { snapshot } = this.subject
    const { stream, input_tokens = estimateTokens(wanted) } = options
    const max_output_tokens = wanted.max_output_tokens ?? this.outputTokens(options.answer_tokens)
    this.allowance.require({ input_tokens, output_tokens: max_output_tokens })

    const seen: Pick<Answer, 'adjustments' | 'events'> = { adjustments: [], events: [] }
    const requests: RequestRecord[] = []
    const onRequest = (request: RequestRecord): void => {
      requests.push(request)
      this.allowance.charge(request, input_tokens)
    }
    const timeout_ms = this.#timeout_ms ?? SILENCE_MS + input_tokens * MS_PER_PROMPT_TOKEN
    const plan = { signal: this.signal, once: true, timeout_ms, deadline: activeTime() + timeout_ms + REPLY_MS }
    const target = { workspace: snapshot.tenant_id, purpose: 'inspection', onRequest } as const
    const began = performance.now()
    const reply = await this.parts.dispatcher.call(target, [snapshot], plan, (call) =>
      new ChatCall(call, {
        max_body_bytes: Infinity,
        onBlock: stream ? (event) => seen.events.push({ ...event, at: performance.now() - began }) : undefined,
        onAdjusted: (adjustments) => (seen.adjustments = adjustments),
      }).ask({ ...wanted, max_output_tokens }),
    )
    if (reply.usage.reasoning_tokens || textOf(reply.content, 'reasoning')) this.#thinks = true
    const answer = { ...seen, reply, text: textOf(reply.content), request: requests.at(-1) as RequestRecord }
    this.answers.push(answer)
    return answer
  }
}
