import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { ErrorCode } from './error-codes.ts'
import type { FactSource } from './facts.ts'
import { exportTarget } from './files.ts'
import { inWorkspace } from './inputs.ts'
import type { StopReason, Usage } from './neutral.ts'

export const PURPOSES = ['playground', 'command', 'gateway', 'verification', 'background'] as const
export type Purpose = (typeof PURPOSES)[number]

export type CallOutcome = 'ok' | 'failed' | 'cancelled'

/** What a request cost when it was made. Amounts are whole billionths of a dollar, so that sums are exact. */
export interface RequestCost {
  /** Null where the model had no price, or the endpoint reported nothing to price. */
  cost_usd: number | null
  /** The source of the price, or `reply` where the endpoint stated the cost. */
  cost_source: FactSource | 'reply' | null
  /** The endpoint's counts were missing or cut short, and Modelbay estimated them. */
  estimated: boolean
  /** How much more the request would have cost without a prompt cache. Writing to one can make this negative. */
  cache_saving_usd: number | null
}

export const UNPRICED: RequestCost = { cost_usd: null, cost_source: null, estimated: false, cache_saving_usd: null }

/** One upstream request. It never holds a prompt, a reply, a header, a key, a path or a query. */
export interface RequestRecord extends Usage, RequestCost {
  /** When it was sent, in milliseconds since 1970. */
  started_at: number
  model_id: string
  model_name: string
  /** The provider's name. Null for a request that was logged before there were providers. */
  provider: string | null
  api_protocol: string
  request_kind: string
  endpoint_host: string
  stream: boolean
  stop_reason: StopReason | null
  provider_response_id: string | null
  request_id: string | null
  /** The endpoint's HTTP status, where it failed with one. */
  status: number | null
  latency_ms: number
  ttft_ms: number | null
  outcome: CallOutcome
  error_code: ErrorCode | null
  /** Names of fields that the gateway dropped or changed, separated by commas. */
  adjusted: string | null
}

/** A call, recorded when it ends. It counts under the model of its last request. */
export interface CallRecord {
  tenant_id: string
  purpose: Purpose
  /** The gateway token's name. */
  token: string | null
  /** It asked for a JSON object. */
  json: boolean
  /** It can differ from the last request's, as when a reply arrives but holds no valid JSON. */
  outcome: CallOutcome
  error_code: ErrorCode | null
  /** At least one: a call that is refused before sending is not recorded. */
  requests: RequestRecord[]
}

export const filterSchema = inWorkspace.extend({
  /** How far back to look. */
  period_ms: z.int().positive(),
  /** A model's name. */
  model: z.string().optional(),
  api_protocol: z.string().optional(),
  purpose: z.enum(PURPOSES).optional(),
  token: z.string().optional(),
})

export type ActivityFilter = z.infer<typeof filterSchema>

/** `failed` and `cancelled` count calls. Usage is summed over requests. What nothing reported is null. */
export interface Totals extends Usage {
  calls: number
  failed: number
  cancelled: number
  requests: number
  /** From 0 to 1, of the calls that were not cancelled. */
  success_rate: number | null
  /** From 0 to 1, of the input tokens. */
  cached_share: number | null
  latency_p50_ms: number | null
  latency_p95_ms: number | null
  ttft_p50_ms: number | null
  ttft_p95_ms: number | null
  /** Failed calls. */
  errors: Partial<Record<ErrorCode, number>>
}

export interface Overview {
  totals: Totals
  rolling: Record<'5m' | '15m' | '60m', Totals>
  /** Even steps over the period, oldest first, empty ones included. About 60 to 120 of them. */
  series: (Totals & { at: number })[]
  step_ms: number
}

export interface LogRow extends RequestRecord, Pick<CallRecord, 'purpose' | 'token'> {
  id: number
  call_id: string
  /** Its place in its call, from 1. */
  attempt: number
}

/** The `activity` topic says, at most once a second, when there are new calls. */
export const activityContract = {
  overview: oc.input(filterSchema).output(type<Overview>()),
  /** Newest first, 200 at a time. Pass `next` back as `cursor`. */
  log: oc
    .input(filterSchema.extend({ cursor: z.string().optional() }))
    .output(type<{ rows: LogRow[]; next: string | null }>()),
  /** What the log has to filter by, deleted models included. */
  choices: oc.input(inWorkspace).output(type<{ models: string[]; tokens: string[] }>()),
  /** By model id: each of the last 24 hours, oldest first. Probes are left out, and so are models without calls. */
  health: oc.input(inWorkspace).output(type<Record<string, { ok: number; failed: number }[]>>()),
  exportCsv: oc.input(filterSchema.extend(exportTarget.shape)).output(type<{ path: string; rows: number }>()),
}
