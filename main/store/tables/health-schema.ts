import type { Generated } from 'kysely'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { AuditEntry } from '#shared/health.ts'

export interface RolloutRow {
  tenant_id: string
  api_protocol: string
  endpoint_host: string
  judged_at: number
  samples: number
  breaches_json: string
  warned_json: string
  pause_json: string
}

export interface Schedule {
  model_id: string
  hours: number
  /** When it was set, or when its last retest began. */
  counted_from: number
  running: number
  /** The failure that the user has already been told of. */
  alerted_code: ErrorCode | null
}

interface AuditRow extends Pick<AuditEntry, 'source' | 'subject' | 'name' | 'action'> {
  id: Generated<number>
  /** Null for a setting, which holds in every workspace. */
  tenant_id: string | null
  at: number
  changes_json: string
}

export interface HealthTables {
  guard_round: { only_row: 1; claimed_at: number }
  rollouts: RolloutRow
  retest_schedules: Schedule
  alerts: { id: Generated<number>; tenant_id: string; at: number; news_json: string; dismissed: Generated<number> }
  watched_models: { model_id: string; watched_json: string }
  audit_log: AuditRow
}
