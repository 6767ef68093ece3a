import { CallRecorder, type CallSink } from '#main/client/call-recorder.ts'
import { emptyReplyError } from '#main/client/chat-call.ts'
import { type FittedModel, RequestFitter } from '#main/client/fitting/request-fitter.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { isLoopback } from '#main/net/address.ts'
import { embed } from '#main/protocols/driver/documents.ts'
import { EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { RequestControl, Trace } from '#main/protocols/driver/exchange.ts'
import { generate } from '#main/protocols/driver/generate.ts'
import type { WrittenRequest } from '#main/protocols/driver/write.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { NO_FACTS } from '#shared/facts.ts'
import { textOf } from '#shared/neutral.ts'
import type { Capability, Suggestion } from '#shared/verification.ts'
import { ProbeClock } from './probe-clock.ts'
import type { ProbeStep } from './probe-plan.ts'
import type { ModelUnderTest, Probe } from './probes.ts'

const LARGE_ANSWER_TOKENS = 4096

/** Matches a 400 which says that the output limit was reached before an answer. */
const LIMIT_REACHED = /(limit|max\w*tokens).{0,60}was reached|higher max\w*tokens|max completion tokens reached/is

/** Matches errors that a higher output limit may cure. If it does not, they are reported unchanged. */
const LIMIT_TOO_LOW =
  /(limit|max\w*tokens).{0,60}(too (low|small)|at least|greater than|minimum)|below minimum|json_validate_failed/is

export interface Finding {
  capability: Capability
  error?: ModelbayError
  /** The mend that answers the endpoint's refusal. */
  mend?: Suggestion
  /** The visible text of the probe's replies, which can suggest an edit too. It is never stored. */
  texts: string[]
}

function failureOf(thrown: unknown): ModelbayError {
  if (!(thrown instanceof EndpointError && thrown.refuses(LIMIT_REACHED))) return asModelbayError(thrown)
  return new EndpointError('MODEL_OUTPUT_TRUNCATED', { ...thrown.details, reason: null }, thrown.debug)
}

/** One test of one model. If a probe needs more tokens and time, later probes get them too. */
export class ProbeRunner {
  readonly #snapshot: ModelSnapshot
  readonly #fittedModel: FittedModel
  readonly #callLog: CallSink
  readonly #clock: ProbeClock
  readonly #signal: AbortSignal
  #hasLargeLimit = false

  constructor(snapshot: ModelSnapshot, callLog: CallSink, signal: AbortSignal, timeout_ms?: number) {
    this.#callLog = callLog
    this.#snapshot = snapshot
    // A probe sets its own small limit. The model's could make a test costly, or make a healthy endpoint fail.
    // Facts never affect trust, so they cap nothing here.
    this.#fittedModel = { ...snapshot, max_output_tokens: null, facts: NO_FACTS }
    this.#signal = signal
    this.#clock = new ProbeClock({ loopback: isLoopback(new URL(snapshot.base_url).hostname), timeout_ms })
  }

  async run({ probe, key }: ProbeStep, endpoint: Endpoint): Promise<Finding> {
    // Each further key gets a fresh deadline, so that a large pool cannot make a healthy endpoint time out.
    if (probe.optional || key > 0) this.#clock.renew()
    const recorder = new CallRecorder(this.#callLog, {
      tenant_id: this.#snapshot.tenant_id,
      purpose: 'verification',
      token: null,
      json: probe.id === 'json',
    })
    const fitter = new RequestFitter(this.#fittedModel)
    for (;;) {
      const traces: Trace[] = []
      const texts: string[] = []
      const started = performance.now()
      const error = await probe
        .run(this.#modelUnderTest(probe, endpoint, fitter, traces, texts))
        .then(() => undefined, failureOf)
      for (const trace of traces)
        recorder.request(this.#snapshot, trace, trace === traces.at(-1) ? error : undefined, { position: key })
      if (error && (this.#raiseLimitAfter(error) || !(await fitter.mend(error)))) continue
      recorder.end(error)
      const request_id = traces.at(-1)?.request_id ?? error?.details.request_id ?? null
      const capability: Capability = {
        id: probe.id,
        ...(key > 0 && { key_position: key + 1 }),
        success: !error,
        error_code: error?.code ?? null,
        latency_ms:
          error?.code === 'MODEL_VERIFICATION_DEADLINE_EXCEEDED' ? null : Math.round(performance.now() - started),
        request_id,
        error: error ? { ...error.toJSON(), api_protocol: endpoint.protocol.id, request_id } : null,
      }
      return { capability, error, texts, mend: error && (await fitter.suggest(error)) }
    }
  }

  /** A reasoning model can use up a small limit before it answers. The limit is raised once, for later probes too. */
  #raiseLimitAfter(error: ModelbayError): boolean {
    const needsMoreTokens =
      error.code === 'MODEL_OUTPUT_TRUNCATED' || (error instanceof EndpointError && error.refuses(LIMIT_TOO_LOW))
    if (!needsMoreTokens || this.#hasLargeLimit) return false
    this.#clock.restart()
    return (this.#hasLargeLimit = true)
  }

  #modelUnderTest(
    probe: Probe,
    endpoint: Endpoint,
    fitter: RequestFitter,
    traces: Trace[],
    texts: string[],
  ): ModelUnderTest {
    const nextControl = (): RequestControl => {
      const limits = this.#clock.limitsFor(probe)
      if (!limits) throw new ModelbayError('MODEL_VERIFICATION_DEADLINE_EXCEEDED')
      traces.push({})
      return { limits, signal: this.#signal, trace: traces.at(-1) }
    }
    return {
      embed: async (text) => {
        await embed(endpoint, [text], nextControl())
      },
      ask: async (wanted, stream = false) => {
        const control = nextControl()
        const tokens = this.#hasLargeLimit ? LARGE_ANSWER_TOKENS : probe.tokens
        const write = (): Promise<WrittenRequest> => fitter.write(wanted, { endpoint, control }, stream, tokens)
        const outcome = await generate(endpoint, wanted, { ...control, stream, write })
        texts.push(textOf(outcome.reply.content))
        const error = outcome.error ?? emptyReplyError(outcome.reply)
        if (error) throw error
        return outcome
      },
    }
  }
}
