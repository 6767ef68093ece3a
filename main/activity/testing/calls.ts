// Records for tests and benchmarks.
import type { CallRecord, RequestRecord } from '#shared/activity.ts'
import { UNPRICED } from '#shared/spend.ts'

function aRequest(fields: Partial<RequestRecord> = {}): RequestRecord {
  const model_name = fields.model_name ?? 'a'
  return {
    started_at: Date.now(),
    model_id: `id-${model_name}`,
    model_name,
    api_protocol: 'openai_chat_completions',
    request_kind: 'chat.completions',
    endpoint_host: `${model_name}.example`,
    stream: false,
    stop_reason: null,
    provider_id: null,
    provider: null,
    ...UNPRICED,
    provider_response_id: null,
    request_id: null,
    status: null,
    latency_ms: 100,
    ttft_ms: null,
    outcome: 'ok',
    error_code: null,
    adjusted: null,
    reported_model: null,
    warnings: null,
    input_tokens: null,
    output_tokens: null,
    total_tokens: null,
    cache_read_tokens: null,
    cache_write_tokens: null,
    reasoning_tokens: null,
    ...fields,
  }
}

/** It ends as its last request does. */
export function aCall(requests: Partial<RequestRecord>[] = [{}], fields: Partial<CallRecord> = {}): CallRecord {
  const { outcome = 'ok', error_code = null } = requests.at(-1) ?? {}
  const call = { tenant_id: 'default', purpose: 'gateway', token: null, json: false, outcome, error_code } as const
  return { ...call, requests: requests.map(aRequest), ...fields }
}

export const RATE_LIMITED = { outcome: 'failed', error_code: 'MODEL_RATE_LIMITED', status: 429 } as const
export const CANCELLED = { outcome: 'cancelled', error_code: 'MODEL_CANCELLED' } as const
