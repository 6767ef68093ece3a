export default `
  CREATE TABLE gateway_tokens (
    hash TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    fallback_model_id TEXT REFERENCES model_configs (id) ON DELETE SET NULL,
    fallback_route_id TEXT REFERENCES routes (id) ON DELETE SET NULL,
    created_at TEXT NOT NULL,
    last_used_at TEXT,
    CHECK (fallback_model_id IS NULL OR fallback_route_id IS NULL)
  ) STRICT;
  CREATE UNIQUE INDEX uq_gateway_tokens_tenant_name ON gateway_tokens (tenant_id, name);
`
