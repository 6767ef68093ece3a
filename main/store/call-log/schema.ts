import type { CallOutcome, CallRecord, RequestRecord } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'

type Target = Pick<RequestRecord, 'model_id' | 'model_name' | 'api_protocol' | 'request_kind' | 'endpoint_host'>

/** Who called what: everything that the log is filtered or grouped by, stored once. */
export interface CallSource extends Target, Pick<CallRecord, 'purpose' | 'token'> {
  id: number
  tenant_id: string
}

export interface RequestRow extends Omit<RequestRecord, keyof Target | 'stream'> {
  source_id: number
  /** The requests of a call have consecutive ids. */
  id: number
  attempt: number
  stream: number
  json: number
  /** The call's outcome on its last request, and `passed_over` on the last one to a member that the route gave up on. */
  ending: CallOutcome | 'passed_over' | null
  call_error_code: ErrorCode | null
}

/** `call_requests` and `call_rollups` are left out: at their rates, queries are prepared once instead of built. */
export interface CallLogTables {
  /** Deleting a workspace sets `tenant_id` to null, which hides the source and its rows until they are pruned. */
  call_sources: CallSource
  /** Roll-ups of the fine spans are complete from `fine_from` on. */
  call_log_state: { last_id: number; fine_from: number }
}
