export default `
  CREATE TABLE inspections (
    id INTEGER PRIMARY KEY,
    model_id TEXT NOT NULL REFERENCES model_configs (id) ON DELETE CASCADE,
    security_revision INTEGER NOT NULL,
    report_json TEXT NOT NULL CHECK (json_type(report_json) = 'object')
  ) STRICT;
  CREATE INDEX ix_inspections_model ON inspections (model_id);

  CREATE TABLE watched_models (
    model_id TEXT PRIMARY KEY REFERENCES model_configs (id) ON DELETE CASCADE,
    watched_json TEXT NOT NULL CHECK (json_type(watched_json) = 'object')
  ) STRICT;
`
