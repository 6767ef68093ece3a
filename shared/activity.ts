import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { ErrorCode } from './error-codes.ts'
import type { ErrorInfo } from './errors.ts'
import { exportTarget } from './files.ts'
import { inWorkspace } from './inputs.ts'
import type { StopReason, Usage } from './neutral.ts'
import type { Breakdown, Group, RequestCost, Spend } from './spend.ts'

export const PURPOSES = [
  'playground',
  'command',
  'gateway',
  'verification',
  'inspection',
  'suite',
  'background',
] as const
export type Purpose = (typeof PURPOSES)[number]

/** `empty`: the endpoint answered, and the reply held nothing. */
export const OUTCOMES = ['ok', 'failed', 'cancelled', 'empty'] as const
export type Outcome = (typeof OUTCOMES)[number]

/** `prompt_cut`: the endpoint counted so few input tokens that it must have dropped much of the prompt. */
export type Warning = 'prompt_cut'

/** One upstream request. It never holds a prompt, a reply, a header, a key, a path or a query. */
export interface RequestRecord extends Usage, RequestCost {
  /** When it was sent, in milliseconds since 1970. */
  started_at: number
  model_id: string
  model_name: string
  /** Null, as is the name, for a request that was logged before there were providers. */
  provider_id: string | null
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
  outcome: Outcome
  error_code: ErrorCode | null
  /** Names of fields that the gateway dropped or changed, separated by commas. */
  adjusted: string | null
  /** The model's id as the reply gave it. */
  reported_model: string | null
  warnings: Warning | null
  /** Which key of a pool it used, from 1. */
  key_position?: number | null
  /** What was changed in it because an earlier request was refused, separated by commas. */
  mends?: string | null
  /** The endpoint's scrubbed words. They may quote a prompt, so the call log's own tables never hold them. */
  endpoint_said?: string | null
}

/** A call, recorded when it ends. */
export interface CallRecord {
  /** From `newCallId(started_at)`. A call without one goes by the number of its first row, as in earlier versions. */
  call_id?: string
  /** In milliseconds since 1970. All of a call counts at this time. */
  started_at?: number
  tenant_id: string
  purpose: Purpose
  /** The gateway token's name. */
  token: string | null
  /** The model's name as the caller sent it. */
  asked_for?: string | null
  route_id?: string | null
  route?: string | null
  /** For a call without requests: the model that it was meant for, if that is known. */
  model?: { id: string; name: string } | null
  /** It asked for a JSON object. */
  json: boolean
  /** It can differ from the last request's, as when a reply arrives but holds no valid JSON. */
  outcome: Outcome
  error_code: ErrorCode | null
  /** Our own diagnosis. It is stored in the clear, so it must quote no prompt or reply. */
  problem?: ErrorInfo | null
  /** How many calls it stands for: 1, unless identical refusals were merged. */
  repeats?: number
  /** None if it was refused before sending. */
  requests: RequestRecord[]
}

/**
 * A model, provider or route goes by its present name, or once deleted by the last one that was logged. Under a filter
 * for a model or provider, a call that a route took elsewhere counts as failed, with the error that it met there.
 */
export const filterSchema = inWorkspace.extend({
  /** How far back to look. `today` is since local midnight. */
  period_ms: z.union([z.int().positive(), z.literal('today')]),
  model: z.string().optional(),
  /** A request that was logged before there were providers goes by its host. */
  provider: z.string().optional(),
  api_protocol: z.string().optional(),
  purpose: z.enum(PURPOSES).optional(),
  /** Null is the calls that were made without one. */
  token: z.string().nullable().optional(),
  /** Null is the calls that went through none. */
  route: z.string().nullable().optional(),
  outcome: z.enum(OUTCOMES).optional(),
  /** Only the calls that failed or were empty. */
  unanswered: z.boolean().optional(),
  error_code: z.string().optional(),
  /** These narrow the period. They are in milliseconds since 1970, and `to` is excluded. */
  from: z.int().nonnegative().optional(),
  to: z.int().nonnegative().optional(),
})

export type ActivityFilter = z.infer<typeof filterSchema>

/** What the log can be filtered by. */
export type Dimension = Exclude<keyof ActivityFilter, 'workspace' | 'period_ms' | 'from' | 'to' | 'unanswered'>

/** `failed`, `cancelled` and `empty` count calls. Usage is summed over requests. What nothing reported is null. */
export interface Totals extends Usage, Spend {
  calls: number
  failed: number
  cancelled: number
  empty: number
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

/** A model's or a provider's `calls` and `failed` include the calls that a route took elsewhere. */
export type Share = Spend & Pick<Totals, 'calls' | 'failed'>

export interface Overview {
  totals: Totals
  rolling: Record<'5m' | '15m' | '60m', Totals>
  /** Even steps over the period, oldest first, empty ones included. About 60 to 120 of them. */
  series: (Totals & { at: number })[]
  step_ms: number
  /** The costliest first, and then the busiest. */
  breakdowns: Record<Breakdown, Group<Share>[]>
}

export type Choices = Record<'models' | 'providers' | 'routes' | 'tokens', string[]> & { has_calls: boolean }

/** A request with the facts of its call. A call without requests has one row, whose `attempt` is 0. */
export interface LogRow
  extends RequestRecord, Pick<CallSummary, 'call_id' | 'purpose' | 'token' | 'asked_for' | 'route' | 'repeats'> {
  id: number
  /** Its place in its call, from 1. */
  attempt: number
  call_started_at: number
  call_outcome: Outcome
  call_error_code: ErrorCode | null
  /** Why the call's route gave up on this model, if it did. */
  passed_over: ErrorCode | null
}

/** Usage and cost are summed over all its requests. The model is that of the last one. */
export interface CallSummary extends Usage {
  call_id: string
  /** When it began, in ISO 8601. */
  time: string
  started_at: number
  outcome: Outcome
  error_code: ErrorCode | null
  asked_for: string | null
  route: string | null
  model_id: string | null
  model_name: string | null
  provider: string | null
  token: string | null
  purpose: Purpose
  /** How many it made. */
  requests: number
  failed_requests: number
  /** How many calls it stands for. */
  repeats: number
  /** The members that its route gave up on, in order. */
  passed_over: { model_name: string; provider: string | null; error_code: ErrorCode }[]
  /** From its beginning to the end of its last request. Null without requests. */
  duration_ms: number | null
  ttft_ms: number | null
  cost_usd: number | null
  /** Some of the cost is an estimate, or missing. */
  estimated: boolean
  warnings: Warning | null
}

export interface CallPage {
  rows: CallSummary[]
  next: string | null
}

export interface CallDetail extends Omit<CallSummary, 'requests'> {
  requests: Required<RequestRecord>[]
  problem: ErrorInfo | null
}

/** The `activity` topic says, at most once a second, when there are new calls. */
export const activityContract = {
  overview: oc.input(filterSchema).output(type<Overview>()),
  /** Newest first, 200 at a time. Pass `next` back as `cursor`. */
  calls: oc.input(filterSchema.extend({ cursor: z.string().optional() })).output(type<CallPage>()),
  call: oc.input(inWorkspace.extend({ call_id: z.string().max(64) })).output(type<CallDetail>()),
  /** What the log has to filter by, deleted models included. */
  choices: oc.input(inWorkspace).output(type<Choices>()),
  /** By model id: each of the last 24 hours, oldest first. Probes are left out, and so are models without calls. */
  health: oc.input(inWorkspace).output(type<Record<string, { ok: number; failed: number }[]>>()),
  exportCsv: oc.input(filterSchema.extend(exportTarget.shape)).output(type<{ path: string; rows: number }>()),
}
