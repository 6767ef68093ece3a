import { newCallId } from '#main/store/call-log/call-id.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { requestCost } from '#main/pricing/request-cost.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { CallRecord, Outcome, RequestRecord } from '#shared/activity.ts'
import { ModelbayError } from '#shared/errors.ts'
import { unknownUsage } from '#shared/neutral.ts'
import { endpointWords, loggedName, MAX_NAME_LENGTH } from './logged-text.ts'
import type { ReplyWatch } from './reply-watch.ts'

export interface CallSink {
  /** It neither waits nor throws. If it merges the call into an earlier row, it returns that row's id. */
  record(call: CallRecord): string | void
}

export type Caller = Pick<CallRecord, 'tenant_id' | 'purpose' | 'token' | 'json' | 'asked_for'>

/** What a caller may know of its call while it runs, and afterwards. */
export interface CallProgress {
  /** What the call log finds it by. */
  readonly id: string
  /** The model that is being tried, or was tried last. */
  readonly model: ModelSnapshot | undefined
  /** Another model may still answer in that one's place. */
  readonly mayFailOver: boolean
}

/** The key that a request used, and the secrets to hide in the endpoint's error message. */
export interface KeyUse {
  /** From 0. */
  position: number
  secrets?: readonly string[]
}

/** Prices the requests of one call, and writes them to the call log when the call ends. */
export class CallRecorder implements CallProgress {
  readonly #startedAt = Date.now()
  id = newCallId(this.#startedAt)
  model: ModelSnapshot | undefined
  mayFailOver = false
  readonly #sink: CallSink
  readonly #caller: Caller
  readonly #onRequest: ((request: RequestRecord) => void) | undefined
  readonly #watch: ReplyWatch | undefined
  readonly #requests: RequestRecord[] = []
  /** The gateway passes an empty reply on as a success, but it is logged as an empty reply. */
  #emptyReply: ModelbayError | undefined

  constructor(sink: CallSink, caller: Caller, onRequest?: (request: RequestRecord) => void, watch?: ReplyWatch) {
    this.#watch = watch
    this.#onRequest = onRequest
    this.#sink = sink
    this.#caller = caller
  }

  request(snapshot: ModelSnapshot, trace: Trace, error: ModelbayError | undefined, key?: KeyUse): void {
    const { sent_at, first_output_at, ended_at = performance.now(), stream = false } = trace
    if (sent_at === undefined) return
    const status = debugRecordOf(error)?.status ?? null
    const started_at = Math.round(Date.now() - (performance.now() - sent_at))
    const watch = error ? undefined : this.#watch
    if (!error && trace.is_empty && this.#caller.purpose === 'gateway')
      this.#emptyReply = new ModelbayError('MODEL_EMPTY_OUTPUT')
    const problem = error ?? this.#emptyReply
    const { usage = unknownUsage() } = trace
    const cost = requestCost(snapshot.facts.price, trace, error, started_at)
    // Without spreads, which make an object of this size several times slower to build and to read.
    const request: RequestRecord = {
      started_at,
      model_id: snapshot.id,
      model_name: snapshot.name,
      provider: snapshot.provider,
      provider_id: snapshot.provider_id,
      api_protocol: snapshot.api_protocol,
      request_kind: snapshot.kind === 'embedding' ? 'embeddings' : protocolOf(snapshot.api_protocol).request_kind,
      endpoint_host: snapshot.host,
      stream,
      input_tokens: usage.input_tokens,
      output_tokens: usage.output_tokens,
      total_tokens: usage.total_tokens,
      cache_read_tokens: usage.cache_read_tokens,
      cache_write_tokens: usage.cache_write_tokens,
      reasoning_tokens: usage.reasoning_tokens,
      cost_usd: cost.cost_usd,
      cost_source: cost.cost_source,
      estimated: cost.estimated,
      cache_saving_usd: cost.cache_saving_usd,
      stop_reason: trace.stop_reason ?? null,
      provider_response_id: trace.response_id ?? null,
      request_id: trace.request_id ?? error?.details.request_id ?? null,
      status: status !== null && status >= 300 ? status : null,
      latency_ms: Math.round(ended_at - sent_at),
      ttft_ms: stream && first_output_at !== undefined ? Math.round(first_output_at - sent_at) : null,
      outcome: outcomeOf(problem),
      error_code: problem?.code ?? null,
      adjusted: trace.adjustments?.length ? [...new Set(trace.adjustments.map(({ field }) => field))].join(',') : null,
      reported_model: trace.reported_model?.slice(0, MAX_NAME_LENGTH) ?? null,
      warnings: watch?.warningOf(snapshot, trace) ?? null,
      key_position: key && snapshot.key_count > 1 ? key.position + 1 : null,
      mends: trace.mends ? [...new Set(trace.mends)].join(',') : null,
      endpoint_said: error ? endpointWords(error, key?.secrets) : null,
    }
    watch?.observe(snapshot, request)
    trace.cost_usd = request.cost_usd
    this.#requests.push(request)
    this.#onRequest?.(request)
  }

  end(error: ModelbayError | undefined): void {
    const { tenant_id, purpose, token, json, asked_for } = this.#caller
    const { model } = this
    const problem = error ?? this.#emptyReply
    const outcome = outcomeOf(problem)
    const isUnsent = this.#requests.length === 0
    // A test or an inspection reports its own refusals.
    if (isUnsent && (outcome !== 'failed' || purpose === 'verification' || purpose === 'inspection')) return
    const foldedInto = this.#sink.record({
      call_id: this.id,
      started_at: this.#startedAt,
      tenant_id,
      purpose,
      token,
      asked_for: asked_for ? loggedName(asked_for) : null,
      route_id: model?.route?.id ?? null,
      route: model?.route?.name ?? null,
      model: isUnsent && model ? { id: model.id, name: model.name } : null,
      json,
      outcome,
      error_code: problem?.code ?? null,
      problem: problem && outcome !== 'cancelled' ? problem.toJSON() : null,
      repeats: 1,
      requests: this.#requests,
    })
    if (typeof foldedInto === 'string') this.id = foldedInto
  }
}

function outcomeOf(error: ModelbayError | undefined): Outcome {
  if (!error) return 'ok'
  if (error.code === 'MODEL_EMPTY_OUTPUT') return 'empty'
  return error.code === 'MODEL_CANCELLED' ? 'cancelled' : 'failed'
}
