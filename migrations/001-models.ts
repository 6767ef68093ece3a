export default `
  CREATE TABLE store_info (
    only_row INTEGER PRIMARY KEY CHECK (only_row = 1),
    store_id TEXT NOT NULL,
    master_key_source TEXT CHECK (master_key_source IN ('environment', 'keychain', 'file')),
    master_key_entry TEXT,
    master_key_check TEXT,
    CHECK ((master_key_source IS NULL) = (master_key_check IS NULL)),
    CHECK ((master_key_source IS 'keychain') = (master_key_entry IS NOT NULL))
  ) STRICT;
  INSERT INTO store_info (only_row, store_id) VALUES (1, lower(hex(randomblob(16))));

  CREATE TABLE settings (
    name TEXT PRIMARY KEY,
    value_json TEXT NOT NULL CHECK (json_valid(value_json))
  ) STRICT;

  CREATE TABLE workspaces (
    id TEXT PRIMARY KEY,
    created_at TEXT NOT NULL
  ) STRICT;
  INSERT INTO workspaces (id, created_at) VALUES ('default', strftime('%Y-%m-%dT%H:%M:%fZ'));

  CREATE TABLE model_configs (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id),
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('chat', 'embedding')),
    api_protocol TEXT NOT NULL,
    base_url TEXT NOT NULL,
    model TEXT NOT NULL,
    protocol_options_json TEXT NOT NULL CHECK (json_type(protocol_options_json) = 'object'),
    sealed_credentials TEXT,
    key_status TEXT NOT NULL CHECK (key_status IN ('set', 'none', 'missing')),
    key_hints_json TEXT NOT NULL CHECK (json_array_length(key_hints_json) <= 8),
    header_names_json TEXT NOT NULL CHECK (json_type(header_names_json) = 'array'),
    temperature REAL,
    max_output_tokens INTEGER,
    enabled INTEGER NOT NULL CHECK (enabled IN (0, 1)),
    is_default INTEGER NOT NULL CHECK (is_default IN (0, 1)),
    trust_status TEXT NOT NULL CHECK (trust_status IN ('unverified', 'verified', 'legacy_trusted')),
    verified_at TEXT,
    verified_fingerprint TEXT,
    verification_attempt_id TEXT,
    verification_started_at TEXT,
    verification_attempt_status TEXT NOT NULL
      CHECK (verification_attempt_status IN ('idle', 'verifying', 'succeeded', 'failed')),
    verification_attempt_error_code TEXT,
    config_revision INTEGER NOT NULL CHECK (config_revision >= 1),
    security_revision INTEGER NOT NULL CHECK (security_revision >= 1),
    key_revision INTEGER NOT NULL CHECK (key_revision >= 1),
    created_at TEXT NOT NULL,
    updated_at TEXT NOT NULL,
    CONSTRAINT default_is_enabled CHECK (enabled OR NOT is_default),
    CONSTRAINT default_is_chat CHECK (kind = 'chat' OR NOT is_default),
    CONSTRAINT enabled_is_trusted CHECK (trust_status <> 'unverified' OR NOT enabled),
    CONSTRAINT verified_has_fingerprint CHECK ((trust_status = 'verified') = (verified_fingerprint IS NOT NULL)),
    CONSTRAINT keys_match_status CHECK ((key_status = 'set') = (json_array_length(key_hints_json) > 0)),
    CONSTRAINT keys_are_sealed CHECK (key_status <> 'set' OR sealed_credentials IS NOT NULL)
  ) STRICT;
  CREATE UNIQUE INDEX uq_model_configs_tenant_name ON model_configs (tenant_id, name);
  CREATE UNIQUE INDEX uq_model_configs_tenant_default ON model_configs (tenant_id) WHERE is_default = 1;

  CREATE TABLE probe_results (
    id INTEGER PRIMARY KEY,
    model_id TEXT NOT NULL REFERENCES model_configs (id) ON DELETE CASCADE,
    attempt_id TEXT NOT NULL,
    security_revision INTEGER NOT NULL,
    probe TEXT NOT NULL,
    success INTEGER NOT NULL CHECK (success IN (0, 1)),
    error_code TEXT,
    error_json TEXT CHECK (json_type(error_json) = 'object'),
    latency_ms REAL,
    request_id TEXT,
    tested_at TEXT NOT NULL
  ) STRICT;
  CREATE INDEX ix_probe_results_model ON probe_results (model_id, security_revision, probe, error_code);
`
