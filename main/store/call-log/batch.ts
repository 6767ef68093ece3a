// Calls in the form in which they cross to the call log's thread. Copying them as objects would cost more than writing them.
import type { CallRecord, RequestRecord } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { unknownUsage } from '#shared/neutral.ts'
import { UNPRICED } from '#shared/spend.ts'
import { toNanos } from './nanos.ts'
import type { CallSource, RequestRow } from './schema.ts'
import { floorTo, SPANS } from './spans.ts'
import { type PackedTally, Tally } from './tally.ts'

const MAX_TEXT_LENGTH = 256
const MAX_LIST_LENGTH = 4096

/** In the order of the fields of `rowOf`. */
export const REQUEST_COLUMNS = `
  id, started_at, attempt, stream, json, outcome, error_code, ending, call_error_code, status, latency_ms, ttft_ms,
  input_tokens, output_tokens, total_tokens, cache_read_tokens, cache_write_tokens, reasoning_tokens, stop_reason,
  provider_response_id, request_id, adjusted, cost_nanos, cost_source, estimated, cache_saving_nanos,
  reported_model, warnings, call_id, asked_for, sent_after_ms, requests, repeats, key_position, mends, problem_json`

type NewSource = Omit<CallSource, 'id'>
type NewRequest = Omit<RequestRow, 'source_id'>
export type Rollup = [at: number, ...PackedTally]

export interface Batch {
  requests: number
  sources: {
    source: NewSource
    /** The values of all its rows, end to end. Ids count from 1 in each batch. */
    values: unknown[]
    /** Its roll-ups of the shortest span. */
    rollups: Rollup[]
  }[]
}

interface Group {
  source: NewSource
  rows: NewRequest[]
}

/** Reused, since a tally is too large to allocate for each roll-up. */
const scratch = new Tally()

/** Where a request stands in its call. */
type RequestResult = Pick<NewRequest, 'attempt' | 'ending' | 'call_error_code'> &
  Pick<NewSource, 'model_error' | 'provider_error'>

/** `firstIds` is for calls that are in the log already, and keep their ids. */
export function batchOf(calls: readonly CallRecord[], firstIds?: number[]): Batch {
  const byModel = new Map<string, Group[]>()
  let requests = 0
  calls.forEach((call, nth) => {
    const own = call.requests.length > 0 ? call.requests : [unsentRequest(call)]
    const firstId = firstIds?.[nth] ?? requests + 1
    own.forEach((request, index) => {
      const result = resultOf(call, request, index)
      groupOf(byModel, call, request, result).rows.push(rowOf(call, request, result, firstId + index))
    })
    requests += own.length
  })
  const sources = [...byModel.values()].flat().map(({ source, rows }) => {
    const values: unknown[] = []
    for (const row of rows) values.push(...Object.values(row))
    return { source, values, rollups: rollupsOf(rows) }
  })
  return { requests, sources }
}

/** What fills the row of a call that was refused before anything was sent. */
function unsentRequest({ started_at = Date.now(), model, outcome, error_code }: CallRecord): RequestRecord {
  return {
    ...unknownUsage(),
    ...UNPRICED,
    started_at,
    outcome,
    error_code,
    model_id: model?.id ?? '',
    model_name: model?.name ?? '',
    provider_id: null,
    provider: null,
    api_protocol: '',
    request_kind: '',
    endpoint_host: '',
    stream: false,
    stop_reason: null,
    provider_response_id: null,
    request_id: null,
    status: null,
    latency_ms: 0,
    ttft_ms: null,
    adjusted: null,
    reported_model: null,
    warnings: null,
  }
}

function resultOf({ requests, outcome, error_code }: CallRecord, request: RequestRecord, index: number): RequestResult {
  if (index >= requests.length - 1)
    return {
      attempt: requests.length,
      ending: outcome,
      call_error_code: error_code,
      model_error: null,
      provider_error: null,
    }

  const lastToModel = requests.findLast(({ model_id }) => model_id === request.model_id)
  const lastToProvider = requests.findLast((other) => providerOf(other) === providerOf(request))
  const errorOnLeaving = (last = request): ErrorCode | null => (last === requests.at(-1) ? null : faultOf(last))
  const [model_error, provider_error] = [errorOnLeaving(lastToModel), errorOnLeaving(lastToProvider)]
  const ending = request === lastToProvider ? 'provider_passed_over' : request === lastToModel ? 'passed_over' : null
  return { attempt: index + 1, ending, call_error_code: ending && model_error, model_error, provider_error }
}

const providerOf = ({ provider_id, endpoint_host }: RequestRecord): string => provider_id ?? endpoint_host

/** A route moves on from a reply only if it is empty, or not the JSON that was asked for. */
function faultOf({ error_code, outcome }: RequestRecord): ErrorCode {
  return error_code ?? (outcome === 'empty' ? 'MODEL_EMPTY_OUTPUT' : 'MODEL_INVALID_JSON')
}

/** Compares fields, since building a key for each request would cost as much as the rest of the packing. */
function groupOf(
  byModel: Map<string, Group[]>,
  call: CallRecord,
  request: RequestRecord,
  result: RequestResult,
): Group {
  const { tenant_id, purpose, token, route_id = null, route = null, outcome, error_code } = call
  const { model_id, model_name, provider_id, provider, api_protocol, request_kind, endpoint_host } = request
  const { model_error, provider_error } = result
  const groups = byModel.get(model_id) ?? []
  const same = groups.find(
    ({ source }) =>
      source.token === token &&
      source.outcome === outcome &&
      source.error_code === error_code &&
      source.model_error === model_error &&
      source.provider_error === provider_error &&
      source.route_id === route_id &&
      source.route === route &&
      source.purpose === purpose &&
      source.tenant_id === tenant_id &&
      source.model_name === model_name &&
      source.provider_id === provider_id &&
      source.provider === provider &&
      source.api_protocol === api_protocol &&
      source.request_kind === request_kind &&
      source.endpoint_host === endpoint_host,
  )
  if (same) return same
  const target = { model_id, model_name, provider_id, provider, api_protocol, request_kind, endpoint_host }
  const ending = { outcome, error_code, model_error, provider_error }
  const group = { source: { tenant_id, purpose, token, route_id, route, ...target, ...ending }, rows: [] }
  byModel.set(model_id, [...groups, group])
  return group
}

export function rollupsOf(rows: NewRequest[]): Rollup[] {
  const bySpan = Map.groupBy(rows, ({ started_at }) => floorTo(started_at, SPANS[0]))
  return Array.from(bySpan, ([at, own]) => {
    const tally = scratch.clear()
    for (const row of own) tally.addRequest(row)
    return [at, ...tally.pack()]
  })
}

function rowOf(call: CallRecord, request: RequestRecord, result: RequestResult, id: number): NewRequest {
  const { requests, problem, repeats = 1 } = call
  const started_at = Math.floor(call.started_at ?? (requests[0] ?? request).started_at)
  const cost_nanos = toNanos(request.cost_usd)
  return {
    id,
    started_at,
    attempt: result.attempt,
    stream: Number(request.stream),
    json: Number(call.json),
    outcome: request.outcome,
    error_code: request.error_code,
    ending: result.ending,
    call_error_code: result.call_error_code,
    status: whole(request.status),
    latency_ms: whole(request.latency_ms) ?? 0,
    ttft_ms: whole(request.ttft_ms),
    input_tokens: whole(request.input_tokens),
    output_tokens: whole(request.output_tokens),
    total_tokens: whole(request.total_tokens),
    cache_read_tokens: whole(request.cache_read_tokens),
    cache_write_tokens: whole(request.cache_write_tokens),
    reasoning_tokens: whole(request.reasoning_tokens),
    stop_reason: request.stop_reason,
    provider_response_id: short(request.provider_response_id),
    request_id: short(request.request_id),
    adjusted: short(request.adjusted, MAX_LIST_LENGTH),
    cost_nanos,
    cost_source: cost_nanos === null ? null : request.cost_source,
    estimated: request.estimated ? 1 : null,
    cache_saving_nanos: toNanos(request.cache_saving_usd, -Infinity),
    reported_model: request.reported_model,
    warnings: request.warnings,
    call_id: call.call_id ?? null,
    asked_for: short(call.asked_for),
    sent_after_ms: Math.floor(request.started_at) - started_at || null,
    requests: requests.length === 1 ? null : requests.length,
    repeats: repeats === 1 ? null : repeats,
    key_position: request.key_position ?? null,
    mends: short(request.mends, MAX_LIST_LENGTH),
    problem_json: problem && result.attempt === requests.length ? JSON.stringify(problem) : null,
  }
}

/** Endpoints choose these numbers, and one that the table refused would take its whole batch with it. */
function whole(value: number | null): number | null {
  return value !== null && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? Math.round(value) : null
}

function short(text: string | null | undefined, length = MAX_TEXT_LENGTH): string | null {
  return text?.slice(0, length) ?? null
}
