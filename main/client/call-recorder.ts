import type { ModelSnapshot } from '#main/models/resolver.ts'
import { requestCost } from '#main/pricing/request-cost.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { CallOutcome, CallRecord, RequestRecord } from '#shared/activity.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { unknownUsage } from '#shared/neutral.ts'
import type { ReplyWatch } from './reply-watch.ts'

const MAX_NAME_LENGTH = 256

export interface CallSink {
  /** It neither waits nor throws. */
  record(call: CallRecord): void
}

export type Caller = Pick<CallRecord, 'tenant_id' | 'purpose' | 'token' | 'json'>

/** Prices the requests of one call, and writes them to the call log when the call ends. */
export class CallRecorder {
  readonly #sink: CallSink
  readonly #caller: Caller
  readonly #onRequest: ((request: RequestRecord) => void) | undefined
  readonly #watch: ReplyWatch | undefined
  readonly #requests: RequestRecord[] = []

  constructor(sink: CallSink, caller: Caller, onRequest?: (request: RequestRecord) => void, watch?: ReplyWatch) {
    this.#watch = watch
    this.#onRequest = onRequest
    this.#sink = sink
    this.#caller = caller
  }

  request(snapshot: ModelSnapshot, trace: Trace, error: ModelbayError | undefined): void {
    const { sent_at, first_output_at, ended_at = performance.now(), stream = false } = trace
    if (sent_at === undefined) return
    const status = debugRecordOf(error)?.status ?? null
    const started_at = Math.round(Date.now() - (performance.now() - sent_at))
    const watch = error ? undefined : this.#watch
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
      ...(trace.usage ?? unknownUsage()),
      ...requestCost(snapshot.facts.price, trace, error, started_at),
      stop_reason: trace.stop_reason ?? null,
      provider_response_id: trace.response_id ?? null,
      request_id: trace.request_id ?? error?.details.request_id ?? null,
      status: status !== null && status >= 300 ? status : null,
      latency_ms: Math.round(ended_at - sent_at),
      ttft_ms: stream && first_output_at !== undefined ? Math.round(first_output_at - sent_at) : null,
      outcome: outcomeOf(error),
      error_code: error?.code ?? null,
      adjusted: [...new Set(trace.adjustments?.map(({ field }) => field))].join(',') || null,
      reported_model: trace.reported_model?.slice(0, MAX_NAME_LENGTH) ?? null,
      warnings: watch?.warningOf(snapshot, trace) ?? null,
    }
    watch?.observe(snapshot, request)
    trace.cost_usd = request.cost_usd
    this.#requests.push(request)
    this.#onRequest?.(request)
  }

  end(error: ModelbayError | undefined): void {
    if (this.#requests.length === 0) return
    this.#sink.record({
      ...this.#caller,
      outcome: outcomeOf(error),
      error_code: error?.code ?? null,
      requests: this.#requests,
    })
  }
}

function outcomeOf(error: ModelbayError | undefined): CallOutcome {
  if (!error) return 'ok'
  return error.code === 'MODEL_CANCELLED' ? 'cancelled' : 'failed'
}
