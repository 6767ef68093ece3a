// Calls in the form in which they cross to the call log's thread. Copying them as objects would cost more than writing them.
import type { CallRecord, RequestRecord } from '#shared/activity.ts'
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
  reported_model, warnings`

type NewSource = Omit<CallSource, 'id'>
type NewRequest = Omit<RequestRow, 'source_id'>
export type Rollup = [at: number, ...PackedTally]

export interface Batch {
  requests: number
  sources: {
    source: NewSource
    /** The values of all its rows, end to end. Ids count from 1 in each batch. */
    values: unknown[]
    /** Of the shortest span. */
    rollups: Rollup[]
  }[]
}

interface Group {
  source: NewSource
  rows: NewRequest[]
}

/** A tally is too large to make one for each roll-up. */
const scratch = new Tally()

export function batchOf(calls: readonly CallRecord[]): Batch {
  const byModel = new Map<string, Group[]>()
  let requests = 0
  for (const call of calls) {
    call.requests.forEach((request, index) =>
      groupOf(byModel, call, request).rows.push(rowOf(call, request, index, ++requests)),
    )
  }
  const sources = [...byModel.values()].flat().map(({ source, rows }) => {
    const values: unknown[] = []
    for (const row of rows) values.push(...Object.values(row))
    return { source, values, rollups: rollupsOf(rows) }
  })
  return { requests, sources }
}

/** Compares fields, since building a key for each request would cost as much as the rest of the packing. */
function groupOf(byModel: Map<string, Group[]>, call: CallRecord, request: RequestRecord): Group {
  const { tenant_id, purpose, token } = call
  const { model_id, model_name, provider_id, provider, api_protocol, request_kind, endpoint_host } = request
  const groups = byModel.get(model_id) ?? []
  const same = groups.find(
    ({ source }) =>
      source.token === token &&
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
  const group = { source: { tenant_id, purpose, token, ...target }, rows: [] }
  byModel.set(model_id, [...groups, group])
  return group
}

function rollupsOf(rows: NewRequest[]): Rollup[] {
  const bySpan = Map.groupBy(rows, ({ started_at }) => floorTo(started_at, SPANS[0]))
  return Array.from(bySpan, ([at, own]) => {
    const tally = scratch.clear()
    for (const row of own) tally.addRequest(row)
    return [at, ...tally.pack()]
  })
}

function rowOf(call: CallRecord, request: RequestRecord, index: number, id: number): NewRequest {
  const isLast = index === call.requests.length - 1
  const isPassedOver = !isLast && call.requests.findLastIndex(({ model_id }) => model_id === request.model_id) === index
  const cost_nanos = toNanos(request.cost_usd)
  return {
    id,
    started_at: Math.floor(request.started_at),
    attempt: index + 1,
    stream: Number(request.stream),
    json: Number(call.json),
    outcome: request.outcome,
    error_code: request.error_code,
    ending: isLast ? call.outcome : isPassedOver ? 'passed_over' : null,
    call_error_code: isLast ? call.error_code : null,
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
  }
}

/** Endpoints choose these numbers, and one that the table refused would take its whole batch with it. */
function whole(value: number | null): number | null {
  return value !== null && value >= 0 && value <= Number.MAX_SAFE_INTEGER ? Math.round(value) : null
}

function short(text: string | null, length = MAX_TEXT_LENGTH): string | null {
  return text?.slice(0, length) ?? null
}
