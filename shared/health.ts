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

/** Calls older than this say nothing about how a model is doing. */
export const HEALTH_PERIOD_MS = 7 * 86_400_000

/** The failures among the last ten calls. */
export interface Failures {
  failed: number
  calls: number
  /** When the first of them began. */
  since: string
  error_code: ErrorCode
}

export interface Condition {
  /** `unsteady` has failed lately, but not enough for an alert. `unknown` has had no calls. */
  state: 'failing' | 'unsteady' | 'healthy' | 'unknown'
  calls: number
  failures: Failures | null
}

export interface ModelHealth extends Condition {
  id: string
  name: string
  provider_id: string
}

export interface ProviderHealth extends Condition {
  id: string
  name: string
  failing_models: string[]
}

/** An alert about calls that keep failing. */
export type Failing = Failures & { provider_id: string } & (
    | { kind: 'model_failing'; model_id: string; model_name: string }
    | { kind: 'provider_failing'; provider: string; models: string[] }
  )

/** An alert about the suite of a scheduled retest: cases that passed now fail, or it could not run. */
export type SuiteNotice = { model_id: string; model_name: string; suite_id: string; suite_name: string } & (
  | { kind: 'suite_regressed'; run_id: string; /** Their keys. */ cases: string[] }
  | { kind: 'suite_refused' }
)

/** An alert about a single event, rather than a lasting failure. */
export type Notice =
  | SuiteNotice
  | { kind: 'paused' | 'warning'; api_protocol: string; endpoint_host: string; breaches: Breach[] }
  | { kind: 'retest_failed'; model_id: string | null; model_name: string; error_code: ErrorCode }
  | { kind: 'budget'; token: string; temporary?: boolean; budget: Budget; spent_usd: number }
  | { kind: 'model_changed'; model_id: string; model_name: string; from: string; to: string }
  | { kind: 'prompt_cut'; model_id: string; model_name: string; read_tokens: number; server: LocalServer | null }

export type Alert = { id: number; workspace: string; at: string } & (Notice | Failing)

export interface HealthReport {
  /** The worst first. Those without recent calls are left out. */
  models: ModelHealth[]
  providers: ProviderHealth[]
  /** Those that have neither ended nor been dismissed, newest first. */
  alerts: Alert[]
  /** How many alerts each other workspace has, if any. */
  elsewhere: { workspace: string; alerts: number }[]
}

export type AuditSource = 'window' | 'command_line' | 'schedule' | 'guard'

export interface AuditEntry {
  id: number
  at: string
  /** Null for an entry from before sources were recorded. */
  source: AuditSource | null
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
  /** It also changes with the topics `activity`, `models` and `gateway`. */
  report: oc.input(inWorkspace).output(type<HealthReport>()),
  dismiss: oc.input(inWorkspace.extend({ ids: z.array(z.int()) })).output(type<void>()),
  /** Newest first, 100 at a time: the workspace's entries, and those about settings. `before` is an entry's id. */
  audit: oc.input(inWorkspace.extend({ before: z.int().optional() })).output(type<AuditEntry[]>()),
  /** Hours between scheduled retests, by model id. A model that is not here has none. */
  schedules: oc.input(inWorkspace).output(type<Record<string, number>>()),
  schedule: oc.input(byId.extend({ hours: z.number().nullable() })).output(type<void>()),
}
