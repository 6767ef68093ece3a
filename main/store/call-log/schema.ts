import type { Outcome, CallRecord, RequestRecord } from '#shared/activity.ts'
import type { RequestCost } from '#shared/spend.ts'
import type { ErrorCode } from '#shared/error-codes.ts'

type Target = Pick<
  RequestRecord,
  'model_id' | 'model_name' | 'provider_id' | 'provider' | 'api_protocol' | 'request_kind' | 'endpoint_host'
>

/**
 * A caller, the model that it called and how that ended: everything that the log is filtered or grouped by, stored once.
 * Nothing here is free text from a caller. For a call without requests, what is unknown of the target is empty.
 */
export interface CallSource extends Target, Pick<CallRecord, 'purpose' | 'token' | 'outcome' | 'error_code'> {
  id: number
  /** Stored as `workspace_key`, which is the workspace's `log_key`. */
  tenant_id: string
  route_id: string | null
  route: string | null
  /** The error with which the call left this model for another, if it did. */
  model_error: ErrorCode | null
  /** The same for this provider. */
  provider_error: ErrorCode | null
}

/** A call without requests has one row, whose `attempt` is 0. */
export interface RequestRow extends Omit<
  Required<RequestRecord>,
  keyof Target | keyof RequestCost | 'stream' | 'endpoint_said'
> {
  source_id: number
  /** The requests of a call have consecutive ids. */
  id: number
  /** The call's start time, not the request's, so that no period holds only part of a call. */
  started_at: number
  sent_after_ms: number | null
  call_id: string | null
  asked_for: string | null
  problem_json: string | null
  /** How many requests the call made. Null is 1, here and for `repeats`. */
  requests: number | null
  repeats: number | null
  attempt: number
  stream: number
  json: number
  /**
   * The call's outcome on its last request. On the last one to a member that the route gave up on it is `passed_over`,
   * or `provider_passed_over` if the call did not come back to that provider.
   */
  ending: Outcome | 'passed_over' | 'provider_passed_over' | null
  /** The error of that ending. */
  call_error_code: ErrorCode | null
  /** In billionths of a dollar, as is the saving. */
  cost_nanos: number | null
  cost_source: RequestCost['cost_source']
  estimated: 1 | null
  cache_saving_nanos: number | null
}

export interface CallLogState {
  last_id: number
  /** Roll-ups of the fine spans are complete from this time on. */
  fine_from: number
  /** What `trustedTime` needs to remember. */
  days_of_use_json: string | null
}

export const CALL_TABLES = ['call_requests', 'call_rollups', 'call_sources', 'call_log_state']

/**
 * Backups hold these same tables, and so does a store until its calls have been moved out. A new column goes last and
 * allows null, which is what the rows of an earlier format get when they are moved.
 */
export const CREATE_CALL_TABLES = `
  CREATE TABLE call_log_state (last_id INTEGER NOT NULL, fine_from INTEGER NOT NULL, days_of_use_json TEXT) STRICT;

  CREATE TABLE call_sources (
    id INTEGER PRIMARY KEY,
    workspace_key TEXT,
    purpose TEXT NOT NULL,
    token TEXT,
    model_id TEXT NOT NULL,
    model_name TEXT NOT NULL,
    api_protocol TEXT NOT NULL,
    request_kind TEXT NOT NULL,
    endpoint_host TEXT NOT NULL,
    provider_id TEXT,
    provider TEXT,
    route_id TEXT,
    route TEXT,
    outcome TEXT,
    error_code TEXT,
    model_error TEXT,
    provider_error TEXT
  ) STRICT;
  CREATE INDEX ix_call_sources_model ON call_sources (workspace_key, model_id);

  CREATE TABLE call_requests (
    source_id INTEGER NOT NULL,
    started_at INTEGER NOT NULL,
    id INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    stream INTEGER NOT NULL,
    json INTEGER NOT NULL,
    outcome TEXT NOT NULL,
    error_code TEXT,
    ending TEXT,
    call_error_code TEXT,
    status INTEGER,
    latency_ms INTEGER NOT NULL,
    ttft_ms INTEGER,
    input_tokens INTEGER,
    output_tokens INTEGER,
    total_tokens INTEGER,
    cache_read_tokens INTEGER,
    cache_write_tokens INTEGER,
    reasoning_tokens INTEGER,
    stop_reason TEXT,
    provider_response_id TEXT,
    request_id TEXT,
    adjusted TEXT,
    cost_nanos INTEGER,
    cost_source TEXT,
    estimated INTEGER,
    cache_saving_nanos INTEGER,
    reported_model TEXT,
    warnings TEXT,
    call_id TEXT,
    asked_for TEXT,
    sent_after_ms INTEGER,
    requests INTEGER,
    repeats INTEGER,
    key_position INTEGER,
    mends TEXT,
    problem_json TEXT,
    PRIMARY KEY (source_id, started_at, id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE call_rollups (
    span INTEGER NOT NULL,
    at INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    figures BLOB NOT NULL,
    errors_json TEXT,
    PRIMARY KEY (span, at, source_id)
  ) STRICT, WITHOUT ROWID;`

export const INSERT_FIRST_STATE = 'INSERT INTO call_log_state VALUES (0, 0, NULL)'
