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
`
