export default `
  ALTER TABLE gateway_tokens ADD COLUMN fallback_role TEXT
    CHECK (fallback_role IS NULL OR coalesce(fallback_model_id, fallback_route_id) IS NULL);

  -- An import chose this holder, which has yet to pass its test. Only such a row is ever for the role 'main'.
  ALTER TABLE workspace_roles ADD COLUMN is_awaited INTEGER NOT NULL DEFAULT 0 CHECK (is_awaited IN (0, 1));
`
