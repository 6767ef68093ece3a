export default `
  CREATE TABLE suites (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    revision INTEGER NOT NULL,
    cases INTEGER NOT NULL,
    updated_at TEXT NOT NULL,
    suite_json TEXT NOT NULL,
    UNIQUE (tenant_id, name)
  ) STRICT;

  CREATE TABLE suite_runs (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    suite_id TEXT NOT NULL REFERENCES suites (id) ON DELETE CASCADE,
    scheduled_for TEXT,
    saved_at INTEGER NOT NULL,
    summary_json TEXT NOT NULL,
    verdicts_json TEXT NOT NULL
  ) STRICT;
  CREATE INDEX ix_suite_runs_suite ON suite_runs (suite_id);

  CREATE TABLE suite_run_cases (
    run INTEGER PRIMARY KEY REFERENCES suite_runs (number) ON DELETE CASCADE,
    keys_json TEXT NOT NULL,
    labels_json TEXT NOT NULL,
    before_json TEXT NOT NULL,
    cases_json TEXT NOT NULL
  ) STRICT;

  CREATE TABLE suite_results (
    id INTEGER PRIMARY KEY,
    run INTEGER NOT NULL REFERENCES suite_runs (number) ON DELETE CASCADE,
    grid_column INTEGER NOT NULL,
    grid_row INTEGER NOT NULL,
    attempt INTEGER NOT NULL,
    result_json TEXT NOT NULL,
    UNIQUE (run, grid_column, grid_row, attempt)
  ) STRICT;

  CREATE TABLE scheduled_suites (
    model_id TEXT PRIMARY KEY REFERENCES retest_schedules (model_id) ON DELETE CASCADE,
    suite_id TEXT NOT NULL REFERENCES suites (id) ON DELETE CASCADE,
    judge_id TEXT
  ) STRICT;
  CREATE INDEX ix_scheduled_suites_suite ON scheduled_suites (suite_id);
`
