export default `
  ALTER TABLE model_configs
    ADD COLUMN key_order TEXT NOT NULL DEFAULT 'in_turn' CHECK (key_order IN ('in_turn', 'random'));

  ALTER TABLE probe_results ADD COLUMN key_position INTEGER CHECK (key_position >= 2);
  ALTER TABLE probe_results ADD COLUMN present_position INTEGER DEFAULT 1 CHECK (present_position >= 1);

  CREATE TABLE routes (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    name TEXT NOT NULL
  ) STRICT;
  CREATE UNIQUE INDEX uq_routes_tenant_name ON routes (tenant_id, name);

  CREATE TABLE route_members (
    route_id TEXT NOT NULL REFERENCES routes (id) ON DELETE CASCADE,
    position INTEGER NOT NULL,
    model_id TEXT NOT NULL REFERENCES model_configs (id) ON DELETE CASCADE,
    PRIMARY KEY (route_id, position)
  ) STRICT;
  CREATE UNIQUE INDEX uq_route_members_model ON route_members (model_id, route_id);
`
