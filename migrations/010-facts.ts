export default `
  ALTER TABLE providers ADD COLUMN price_multiplier REAL NOT NULL DEFAULT 1 CHECK (price_multiplier >= 0);

  ALTER TABLE model_configs ADD COLUMN user_facts_json TEXT NOT NULL DEFAULT '{}'
    CHECK (json_type(user_facts_json) = 'object');
  ALTER TABLE model_configs ADD COLUMN measured_facts_json TEXT NOT NULL DEFAULT '{}'
    CHECK (json_type(measured_facts_json) = 'object');
  -- Null until the model is first read.
  ALTER TABLE model_configs ADD COLUMN catalogued_json TEXT CHECK (json_type(catalogued_json) = 'object');

  -- Beside max(), SQLite takes the other columns from the row that has the maximum.
  UPDATE model_configs SET measured_facts_json = (
    SELECT json_group_object(probe, json(iif(success, 'true', 'false'))) FROM (
      SELECT probe, success, max(id) FROM probe_results
      WHERE model_id = model_configs.id AND security_revision = model_configs.security_revision
        AND probe IN ('image', 'tools')
        AND (success OR error_json ->> 'reason' IN ('image_not_seen', 'tool_not_called'))
      GROUP BY probe));

  -- What the list of models at a Base URL last said, also of ids that are no saved model's yet.
  CREATE TABLE listed_facts (
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    base_url TEXT NOT NULL,
    model TEXT NOT NULL,
    facts_json TEXT NOT NULL CHECK (json_type(facts_json) = 'object'),
    listed_at INTEGER NOT NULL,
    PRIMARY KEY (tenant_id, base_url, model)
  ) STRICT;
`
