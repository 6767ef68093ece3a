// Fits a request to a model, for the test, the client and the gateway alike. The caller's value wins over the model's,
// within the protocol's range and the model's output limit. After a refusal, a mend changes the next attempt.
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { RequestControl } from '#main/protocols/driver/exchange.ts'
import {
  logsItself,
  notingIn,
  rewriteRequest,
  writeRequest,
  type WriteSettings,
  type WrittenRequest,
} from '#main/protocols/driver/write.ts'
import type { MendedOptions } from '#main/protocols/options/common-options.ts'
import type { ReadPdf } from '#main/protocols/reshaping/attachments.ts'
import { reasoningBudget } from '#main/protocols/sending/reasoning-budget.ts'
import type { Note } from '#main/protocols/sending/request-format.ts'
import { AGENT_ANSWER_TOKENS, type RawTuning } from '#main/protocols/serving/adapter.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { approximate, type JsonObject } from '#shared/json.ts'
import type { Mend } from '#shared/mends.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import type { Suggestion } from '#shared/verification.ts'
import type { PdfTexts } from '../pdf/pdf-texts.ts'
import type { KeptMends } from './kept-mends.ts'
import type { Mender, WrittenAttempt } from './mender.ts'
import { refuseBodyIfCut, refuseIfCut, type SilentCut } from './silent-cut.ts'
import { withMend } from './suggestion.ts'

export type FittedModel = Pick<
  ModelSnapshot,
  'id' | 'security_revision' | 'temperature' | 'max_output_tokens' | 'facts'
>

/** Where one attempt goes. Each adjustment is added to the trace in `control`, and so reaches the call log. */
export interface FitTarget {
  endpoint: Endpoint
  control: RequestControl
}

export interface FittingParts {
  kept: KeptMends
  pdfs: PdfTexts
}

/** The model's settings for one attempt, with its mends. */
export interface Fitting extends WriteSettings, Pick<FittedModel, 'temperature' | 'max_output_tokens'> {
  /** The most that the model can write. Unlike its own limit, it is never sent unasked. */
  max_output?: number
}

let menders: Promise<typeof import('./mender.ts')> | undefined

/** Serves one call to one model. Write each attempt with it, and report the outcome to `mend` or `succeeded`. */
export class RequestFitter {
  readonly #model: FittedModel
  readonly #parts: FittingParts | undefined
  readonly #cut: SilentCut | undefined
  #mender: Mender | undefined
  #last: WrittenAttempt | undefined
  #readPdf: ReadPdf | undefined

  /**
   * A test has no `parts`: it must show how the endpoint behaves, so it uses no kept mend and replaces no file. A prompt
   * well past `cut` is refused.
   */
  constructor(model: FittedModel, parts?: FittingParts, cut?: SilentCut) {
    this.#cut = cut
    this.#model = model
    this.#parts = parts
  }

  /** `answer_tokens` is the output to allow for the answer if neither the request nor the model sets a limit. */
  write(wanted: ModelRequest, target: FitTarget, stream: boolean, answer_tokens?: number): Promise<WrittenRequest> {
    const { endpoint } = target
    return this.#fit(target, this.#parts ? 'translated' : 'test', (fitting) => {
      if (this.#cut) refuseIfCut(wanted, this.#cut)
      const request = fitTuning(wanted, fitting, endpoint.protocol.max_temperature)
      request.reasoning_effort ??= fitting.options.reasoning_effort
      // A protocol that needs a limit is given one of our own, which has to fit too.
      if (endpoint.protocol.request.needs_token_limit && fitting.max_output) {
        const ours =
          (answer_tokens ?? AGENT_ANSWER_TOKENS) + (reasoningBudget({ request, options: fitting.options }) ?? 0)
        if (ours > fitting.max_output) request.max_output_tokens ??= fitting.max_output
      }
      return writeRequest(endpoint, request, { ...fitting, stream, answer_tokens })
    })
  }

  /** For a gateway client of the endpoint's own protocol. `forward` gives its request with the model's settings. */
  rewrite(target: FitTarget, forward: (fitting: Fitting) => WrittenRequest): Promise<WrittenRequest> {
    const { protocol } = target.endpoint
    const cut = this.#cut
    return this.#fit(target, 'passed_on', (fitting) => {
      const forwarded = forward(fitting)
      const rewrite = (): Promise<WrittenRequest> => rewriteRequest(protocol, forwarded, fitting)
      return cut ? refuseBodyIfCut(protocol, forwarded.body, cut).then(rewrite) : rewrite()
    })
  }

  /** Returns nothing if the next attempt will be changed in answer to this error. Otherwise, the error to report. */
  async mend(error: ModelbayError): Promise<ModelbayError | undefined> {
    return this.#last && mayBeRefusal(error) ? (await this.#loadMender()).mend(this.#last, error) : error
  }

  /** For a test: the edit that would probably mend this error. */
  async suggest(error: ModelbayError): Promise<Suggestion | undefined> {
    return this.#last && mayBeRefusal(error) ? (await this.#loadMender()).suggest(this.#last, error) : undefined
  }

  /** Keeps the mends. They are only guesses until a request has succeeded with them. */
  succeeded(): void {
    if (this.#mender) this.#parts?.kept.add(this.#model, this.#mender.takeProven())
  }

  async #fit(
    { endpoint, control: { trace = {}, signal } }: FitTarget,
    sender: WrittenAttempt['sender'],
    write: (fitting: Fitting) => Promise<WrittenRequest>,
  ): Promise<WrittenRequest> {
    const pdfs = this.#parts?.pdfs
    const readPdf: ReadPdf | undefined = pdfs && ((data) => (this.#readPdf ??= pdfs.readerFor(signal))(data))
    const writeWith = (mends: readonly Mend[], note: Note = () => {}): Promise<WrittenRequest> =>
      write({ ...mended(this.#model, endpoint.options, mends), note, readPdf })

    const kept = this.#mender ? [] : ((await this.#parts?.kept.of(this.#model)) ?? [])
    if (kept.length > 0) await (await this.#loadMender()).adopt(kept, { endpoint, writeWith })
    const mends = this.#mender?.mends ?? []
    const note = notingIn(trace)
    const sent = await writeWith(mends, note)
    for (const { option } of mends) if (!logsItself(option)) note('rewritten', option)
    if (mends.length > 0) trace.mends = mends.map(({ option }) => option)
    this.#last = { endpoint, sender, sent, writeWith }
    return sent
  }

  async #loadMender(): Promise<Mender> {
    const { Mender } = await (menders ??= import('./mender.ts'))
    return (this.#mender ??= new Mender(this.#model))
  }
}

/** Relays often pass a vendor's refusal on as a 500, and llama.cpp answers some with one. */
const REFUSALS = new Set([
  'MODEL_INVALID_REQUEST',
  'MODEL_CONTEXT_TOO_LONG',
  'MODEL_FEATURE_UNSUPPORTED',
  'MODEL_UPSTREAM_ERROR',
])

function mayBeRefusal(error: ModelbayError): boolean {
  return REFUSALS.has(error.code) && Boolean(debugRecordOf(error)?.said)
}

function mended(
  { temperature, max_output_tokens, facts }: FittedModel,
  own: MendedOptions,
  mends: readonly Mend[],
): Omit<Fitting, 'note'> {
  let options = own as JsonObject
  for (const mend of mends) {
    if (mend.option === 'max_output_tokens')
      max_output_tokens = Math.min(max_output_tokens ?? Infinity, Number(mend.value))
    else options = withMend(options, mend)
    if (mend.option === 'json_mode') options.json_in_words = true
  }
  return { temperature, max_output_tokens, max_output: facts.max_output?.value, options }
}

/** A passed-on request's values may be of any type, and the range of its temperature is left to the endpoint. */
export function fitTuning<Given extends RawTuning>(wanted: Given, fitting: Fitting, max_temperature = Infinity): Given {
  function atMost(max: number, field: string, value: unknown): unknown {
    const number = approximate(value)
    if (typeof number !== 'number' || number <= max) return value ?? undefined
    fitting.note('lowered', field)
    return max
  }
  const { temperature, max_output_tokens: limit, max_output = Infinity, options } = fitting
  return {
    ...wanted,
    temperature: atMost(max_temperature, 'temperature', wanted.temperature ?? temperature),
    max_output_tokens: atMost(
      Math.min(limit ?? Infinity, max_output),
      'max_output_tokens',
      wanted.max_output_tokens ?? limit,
    ),
    top_p: wanted.top_p ?? options.top_p,
  }
}
