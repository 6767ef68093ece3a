import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Budget } from './budgets.ts'
import type { ErrorCode } from './error-codes.ts'
import { byId, inWorkspace } from './inputs.ts'

/** The guard compares the other protocols with this one, and never pauses it. */
export const BASELINE_PROTOCOL = 'openai_chat_completions'

export type GuardRule =
  | 'success_rate'
  | 'success_drop'
  | 'rate_limited'
  | 'empty_output'
  | 'json_failed'
  | 'latency'
  | 'first_token'

export interface Breach {
  rule: GuardRule
  /** Shares are from 0 to 1, and times are in milliseconds. */
  measured: number
  threshold: number
  /** It cannot pause anything. */
  warns_only: boolean
}

/** One protocol at one host, as the guard last judged it. Times are ISO 8601. */
export interface Rollout {
  api_protocol: string
  endpoint_host: string
  judged_at: string
  samples: number
  breaches: Breach[]
  paused_at: string | null
  /** While paused: from when the user may resume it. */
  resumable_at: string | null
}

/** The servers for which a remedy for cut prompts is known. */
export type LocalServer = 'ollama' | 'lmstudio' | 'llamacpp'

export type Alert = { id: number; at: string } & (
  | { kind: 'paused' | 'warning'; api_protocol: string; endpoint_host: string; breaches: Breach[] }
  | { kind: 'retest_failed'; model_name: string; error_code: ErrorCode }
  | { kind: 'budget'; token: string; budget: Budget; spent_usd: number }
  | { kind: 'model_changed'; model_id: string; model_name: string; from: string; to: string }
  | { kind: 'prompt_cut'; model_id: string; model_name: string; read_tokens: number; server: LocalServer | null }
)

export interface AuditEntry {
  id: number
  at: string
  subject: 'provider' | 'model' | 'route' | 'token' | 'setting' | 'rollout'
  name: string
  action:
    | 'created'
    | 'edited'
    | 'removed'
    | 'verified'
    | 'enabled'
    | 'disabled'
    | 'made_default'
    | 'revoked'
    | 'paused'
    | 'resumed'
  /** What an edit changed. Credentials, addresses and options are named, but their values are not kept. */
  changes: { field: string; from?: string | number | null; to?: string | number | null }[]
}

/** The `health` topic says when rollouts or alerts change. */
export const healthContract = {
  rollouts: oc.input(inWorkspace).output(type<Rollout[]>()),
  resume: oc.input(inWorkspace.extend({ api_protocol: z.string(), endpoint_host: z.string() })).output(type<Rollout>()),
  /** Those not dismissed, newest first. */
  alerts: oc.input(inWorkspace).output(type<Alert[]>()),
  dismiss: oc.input(inWorkspace.extend({ ids: z.array(z.int()) })).output(type<void>()),
  /** Newest first, 100 at a time: the workspace's entries, and those about settings. `before` is an entry's id. */
  audit: oc.input(inWorkspace.extend({ before: z.int().optional() })).output(type<AuditEntry[]>()),
  /** Hours between scheduled retests, by model id. A model that is not here has none. */
  schedules: oc.input(inWorkspace).output(type<Record<string, number>>()),
  schedule: oc.input(byId.extend({ hours: z.number().nullable() })).output(type<void>()),
}
