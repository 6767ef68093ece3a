export default `
  ALTER TABLE gateway_tokens ADD COLUMN origins_json TEXT NOT NULL DEFAULT '[]';

  -- The default is not here: it is a flag on its model or route.
  CREATE TABLE workspace_roles (
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    role TEXT NOT NULL,
    model_id TEXT REFERENCES model_configs (id) ON DELETE CASCADE,
    route_id TEXT REFERENCES routes (id) ON DELETE CASCADE,
    PRIMARY KEY (tenant_id, role),
    CHECK ((model_id IS NULL) <> (route_id IS NULL))
  ) STRICT;

  -- The changes to a model's requests that have answered its endpoint's refusals.
  CREATE TABLE model_mends (
    id INTEGER PRIMARY KEY,
    model_id TEXT NOT NULL REFERENCES model_configs (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    option TEXT NOT NULL,
    value_json TEXT NOT NULL CHECK (json_valid(value_json)),
    scope TEXT NOT NULL,
    kept_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX model_mends_by_model ON model_mends (model_id);
`
