// Times are in milliseconds since 1970. The triggers bound the two logs, whichever process writes to them.
export default `
  CREATE TABLE guard_round (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    claimed_at INTEGER NOT NULL
  ) STRICT;

  CREATE TABLE rollouts (
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    api_protocol TEXT NOT NULL,
    endpoint_host TEXT NOT NULL,
    judged_at INTEGER NOT NULL,
    samples INTEGER NOT NULL,
    breaches_json TEXT NOT NULL CHECK (json_type(breaches_json) = 'array'),
    warned_json TEXT NOT NULL CHECK (json_type(warned_json) = 'object'),
    pause_json TEXT NOT NULL CHECK (json_type(pause_json) IN ('object', 'null')),
    PRIMARY KEY (tenant_id, api_protocol, endpoint_host)
  ) STRICT;

  CREATE TABLE retest_schedules (
    model_id TEXT PRIMARY KEY REFERENCES model_configs (id) ON DELETE CASCADE,
    hours INTEGER NOT NULL CHECK (hours >= 1),
    counted_from INTEGER NOT NULL,
    running INTEGER NOT NULL DEFAULT 0 CHECK (running IN (0, 1)),
    alerted_code TEXT
  ) STRICT;

  CREATE TABLE alerts (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    at INTEGER NOT NULL,
    news_json TEXT NOT NULL CHECK (json_type(news_json) = 'object')
  ) STRICT;
  CREATE TRIGGER prune_alerts AFTER INSERT ON alerts BEGIN
    DELETE FROM alerts WHERE id <= new.id - 1000;
  END;

  CREATE TABLE audit_log (
    id INTEGER PRIMARY KEY,
    tenant_id TEXT REFERENCES workspaces (id) ON DELETE CASCADE,
    at INTEGER NOT NULL,
    subject TEXT NOT NULL,
    name TEXT NOT NULL,
    action TEXT NOT NULL,
    changes_json TEXT NOT NULL CHECK (json_type(changes_json) = 'array')
  ) STRICT;
  CREATE TRIGGER prune_audit_log AFTER INSERT ON audit_log BEGIN
    DELETE FROM audit_log WHERE id <= new.id - 100000;
  END;
`
