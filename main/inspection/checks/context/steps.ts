// Sends the prompts of the context check, and learns from their bills how the endpoint counts.
import { CallError } from '#main/client/call-error.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import { asModelbayError, type ModelbayError } from '#shared/errors.ts'
import { type Reply, textOf, userMessage } from '#shared/neutral.ts'
import type { Session } from '../../session.ts'
import { type MarkedPrompt, markedPrompt } from './marked-prompt.ts'

/** The two short control prompts. Both fit a window of 2,048 tokens, even where each byte is a token. */
export const CONTROL_SIZES = [60, 180] as const
export const ANSWER_TOKENS = 250
const CONTROL_MARKERS = 4
const MARKERS = 16
/** No tokenizer makes fewer tokens than this of one of our words, so a lower bill is not a count of the prompt. */
const LEAST_RATE = 0.8
/** A rate that was learned from a prompt this long predicts the next bill closely. */
const LONG_PROMPT = 1500

const OTHER_LIMIT = /per[ _-](?:min|hour|day)|\bTP[MD]\b|rate[ _-]?limit|\bbytes\b|\d ?[KM]i?B\b|payload|body size/i

export interface Step {
  /** By our own count. */
  size: number
  /** In the endpoint's own tokens, as far as they are known. */
  tokens: number
  billed: number | null
  /** The bill is lower than the shorter prompts led us to expect. */
  is_underbilled: boolean
  /** Empty where the prompt was refused. */
  markers: { at: number; is_recalled: boolean }[]
  /** The reply reached its output limit, so a marker that is missing from it says nothing. */
  is_unfinished: boolean
  refusal?: ModelbayError
}

export class Steps {
  readonly all: Step[] = []
  readonly #session: Session
  /** The endpoint's count, as a line through the longest prompt that it billed in full. */
  #line: { size: number; billed: number; rate: number } | undefined

  constructor(session: Session) {
    this.#session = session
  }

  /** Whether the endpoint's bills grow with the prompt. If not, `tokensOf` gives our own count. */
  get isCounted(): boolean {
    return this.#line !== undefined
  }

  tokensOf(size: number): number {
    const line = this.#line
    return Math.round(line ? line.billed + (size - line.size) * line.rate : size)
  }

  sizeOf(tokens: number): number {
    const line = this.#line
    return Math.round(line ? line.size + (tokens - line.billed) / line.rate : tokens)
  }

  canAfford(size: number): boolean {
    const output_tokens = this.#session.outputTokens(ANSWER_TOKENS)
    return this.#session.allowance.canAfford({ input_tokens: size * 1.02, output_tokens })
  }

  async sendControls(): Promise<void> {
    for (const size of CONTROL_SIZES) {
      const step = await this.send(size, CONTROL_MARKERS)
      if (step.refusal) throw step.refusal
    }
    this.learnFrom(this.all.at(-1) as Step)
  }

  /** Throws any failure but a refusal of the prompt's length. */
  async send(wanted: number, marker_count = MARKERS): Promise<Step> {
    const prompt = await markedPrompt(wanted, marker_count)
    const { reply, refusal } = await this.#ask(prompt)
    const text = reply ? textOf(reply.content) : ''
    const billed = reply?.usage.input_tokens ?? null
    const expected = this.tokensOf(prompt.tokens)
    const share = (this.#line?.size ?? 0) < LONG_PROMPT ? 0.8 : 0.95
    const is_underbilled = this.isCounted && billed !== null && billed < expected * share
    const step: Step = {
      size: prompt.tokens,
      tokens: is_underbilled || billed === null || billed < prompt.tokens * LEAST_RATE ? expected : billed,
      billed,
      is_underbilled,
      // A model may leave out the code's leading K.
      markers: reply ? prompt.markers.map(({ code, at }) => ({ at, is_recalled: text.includes(code.slice(1)) })) : [],
      is_unfinished: reply?.stop_reason === 'max_tokens',
      refusal,
    }
    this.all.push(step)
    return step
  }

  /** Updates the endpoint's rate from a step that was not cut. */
  learnFrom(step: Step): void {
    const { size, billed } = step
    const [first] = this.all
    if (!first?.billed || billed === null || size <= (this.#line?.size ?? first.size)) return
    const rate = (billed - first.billed) / (size - first.size)
    if (rate < LEAST_RATE) return
    this.#line = { size, billed, rate }
    step.tokens = billed
  }

  async #ask(prompt: MarkedPrompt, max_output_tokens?: number): Promise<{ reply?: Reply; refusal?: ModelbayError }> {
    const request = { messages: [userMessage(prompt.text)], max_output_tokens }
    try {
      return await this.#session.ask(request, { input_tokens: prompt.tokens, answer_tokens: ANSWER_TOKENS })
    } catch (thrown) {
      const error = asModelbayError(thrown)
      if (error instanceof CallError && wasRead(error)) return { reply: error.partial }
      if (error.code !== 'MODEL_CONTEXT_TOO_LONG' || OTHER_LIMIT.test(debugRecordOf(error)?.said ?? '')) throw thrown
      // Many servers count the output limit against the window, and a model that thinks is given a high one.
      const hadRoomToThink = !max_output_tokens && this.#session.outputTokens(ANSWER_TOKENS) > ANSWER_TOKENS
      return hadRoomToThink ? this.#ask(prompt, ANSWER_TOKENS) : { refusal: error }
    }
  }
}

/** The endpoint took the prompt, though the model wrote no answer. */
function wasRead({ code, partial }: CallError): boolean {
  return code === 'MODEL_OUTPUT_TRUNCATED' || (code === 'MODEL_EMPTY_OUTPUT' && Boolean(partial.usage.input_tokens))
}

export const recalledIn = ({ markers }: Step): number => markers.filter(({ is_recalled }) => is_recalled).length
