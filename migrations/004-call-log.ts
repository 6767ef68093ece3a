// The two large tables have no foreign keys: checking or cascading them would hold the write lock for seconds.
export default `
  CREATE TABLE write_counts (store_writes INTEGER NOT NULL, log_writes INTEGER NOT NULL) STRICT;
  INSERT INTO write_counts VALUES (0, 0);

  CREATE TABLE call_log_state (last_id INTEGER NOT NULL, fine_from INTEGER NOT NULL) STRICT;
  INSERT INTO call_log_state VALUES (0, 0);

  CREATE TABLE call_sources (
    id INTEGER PRIMARY KEY,
    tenant_id TEXT REFERENCES workspaces (id) ON DELETE SET NULL,
    purpose TEXT NOT NULL,
    token TEXT,
    model_id TEXT NOT NULL,
    model_name TEXT NOT NULL,
    api_protocol TEXT NOT NULL,
    request_kind TEXT NOT NULL,
    endpoint_host TEXT NOT NULL
  ) STRICT;
  CREATE INDEX ix_call_sources_model ON call_sources (tenant_id, model_id);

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
    PRIMARY KEY (source_id, started_at, id)
  ) STRICT, WITHOUT ROWID;

  CREATE TABLE call_rollups (
    span INTEGER NOT NULL,
    at INTEGER NOT NULL,
    source_id INTEGER NOT NULL,
    figures BLOB NOT NULL,
    errors_json TEXT,
    PRIMARY KEY (span, at, source_id)
  ) STRICT, WITHOUT ROWID;
`
