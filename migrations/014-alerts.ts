// An alert follows its model through a rename, and ends at an edit that can change how calls go.
export default `
  ALTER TABLE audit_log ADD COLUMN source TEXT;
  ALTER TABLE alerts ADD COLUMN dismissed INTEGER NOT NULL DEFAULT 0 CHECK (dismissed IN (0, 1));

  UPDATE alerts SET news_json = json_set(news_json, '$.model_id', (
    SELECT id FROM model_configs WHERE tenant_id = alerts.tenant_id AND name = news_json ->> 'model_name'
  )) WHERE news_json ->> 'kind' = 'retest_failed';

  CREATE TABLE model_edits (
    model_id TEXT PRIMARY KEY REFERENCES model_configs (id) ON DELETE CASCADE,
    edited_at TEXT NOT NULL
  ) STRICT;
  CREATE TRIGGER note_model_edit AFTER UPDATE ON model_configs
  WHEN (old.security_revision, old.key_revision, old.temperature, old.max_output_tokens, old.key_order)
    IS NOT (new.security_revision, new.key_revision, new.temperature, new.max_output_tokens, new.key_order)
  BEGIN
    REPLACE INTO model_edits VALUES (new.id, new.updated_at);
  END;
`
