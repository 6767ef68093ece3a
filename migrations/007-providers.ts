// Each model's Base URL and credentials move to a provider. Its revisions stay with it, and so does its fingerprint.
import { randomUUID } from 'node:crypto'
import type { Database } from 'better-sqlite3'

const CREATE_TABLES = `
  CREATE TABLE providers (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id) ON DELETE CASCADE,
    name TEXT NOT NULL,
    preset TEXT,
    origin TEXT NOT NULL,
    sealed_credentials TEXT,
    key_status TEXT NOT NULL CHECK (key_status IN ('set', 'none', 'missing')),
    key_hints_json TEXT NOT NULL CHECK (json_array_length(key_hints_json) <= 8),
    header_names_json TEXT NOT NULL CHECK (json_type(header_names_json) = 'array'),
    automatic INTEGER NOT NULL CHECK (automatic IN (0, 1)),
    may_have_twin INTEGER NOT NULL DEFAULT 0 CHECK (may_have_twin IN (0, 1)),
    config_revision INTEGER NOT NULL CHECK (config_revision >= 1),
    CONSTRAINT keys_match_status CHECK ((key_status = 'set') = (json_array_length(key_hints_json) > 0)),
    CONSTRAINT keys_are_sealed CHECK (key_status <> 'set' OR sealed_credentials IS NOT NULL)
  ) STRICT;
  CREATE UNIQUE INDEX uq_providers_tenant_name ON providers (tenant_id, name);
  CREATE INDEX ix_providers_account ON providers (tenant_id, origin, sealed_credentials);
  CREATE INDEX ix_providers_may_have_twin ON providers (may_have_twin) WHERE may_have_twin = 1;

  CREATE TABLE provider_urls (
    provider_id TEXT NOT NULL REFERENCES providers (id) ON DELETE CASCADE,
    api_protocol TEXT NOT NULL,
    base_url TEXT NOT NULL,
    PRIMARY KEY (provider_id, api_protocol)
  ) STRICT;

  CREATE TABLE new_model_configs (
    id TEXT PRIMARY KEY,
    tenant_id TEXT NOT NULL REFERENCES workspaces (id),
    name TEXT NOT NULL,
    kind TEXT NOT NULL CHECK (kind IN ('chat', 'embedding')),
    provider_id TEXT NOT NULL,
    api_protocol TEXT NOT NULL,
    model TEXT NOT NULL,
    protocol_options_json TEXT NOT NULL CHECK (json_type(protocol_options_json) = 'object'),
    temperature REAL,
    max_output_tokens INTEGER,
    key_order TEXT NOT NULL DEFAULT 'in_turn' CHECK (key_order IN ('in_turn', 'random')),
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
    FOREIGN KEY (provider_id, api_protocol) REFERENCES provider_urls DEFERRABLE INITIALLY DEFERRED,
    CONSTRAINT default_is_enabled CHECK (enabled OR NOT is_default),
    CONSTRAINT default_is_chat CHECK (kind = 'chat' OR NOT is_default),
    CONSTRAINT enabled_is_trusted CHECK (trust_status <> 'unverified' OR NOT enabled),
    CONSTRAINT verified_has_fingerprint CHECK ((trust_status = 'verified') = (verified_fingerprint IS NOT NULL))
  ) STRICT;

  ALTER TABLE routes ADD COLUMN is_default INTEGER NOT NULL DEFAULT 0 CHECK (is_default IN (0, 1));
  CREATE UNIQUE INDEX uq_routes_tenant_default ON routes (tenant_id) WHERE is_default = 1;`

const KEPT_COLUMNS = `
  id, tenant_id, name, kind, api_protocol, model, protocol_options_json, temperature, max_output_tokens, key_order,
  enabled, is_default, trust_status, verified_at, verified_fingerprint, verification_attempt_id, verification_started_at,
  verification_attempt_status, verification_attempt_error_code, config_revision, security_revision, key_revision,
  created_at, updated_at`

// The same keys are encrypted differently each time that they are typed, so only the master key can tell twins apart.
const FINISH = `
  DROP TABLE model_configs;
  ALTER TABLE new_model_configs RENAME TO model_configs;
  CREATE UNIQUE INDEX uq_model_configs_tenant_name ON model_configs (tenant_id, name);
  CREATE UNIQUE INDEX uq_model_configs_tenant_default ON model_configs (tenant_id) WHERE is_default = 1;
  CREATE INDEX ix_model_configs_provider ON model_configs (provider_id, api_protocol);

  UPDATE providers SET may_have_twin = 1 WHERE (tenant_id, origin, key_hints_json, header_names_json) IN (
    SELECT tenant_id, origin, key_hints_json, header_names_json FROM providers
    GROUP BY 1, 2, 3, 4 HAVING count(DISTINCT sealed_credentials) > 1);`

interface OldModel {
  id: string
  tenant_id: string
  api_protocol: string
  base_url: string
  sealed_credentials: string | null
  key_status: string
}

export default function addProviders(sqlite: Database): void {
  sqlite.exec(CREATE_TABLES)
  const insertProvider = sqlite.prepare(`
    INSERT INTO providers (id, tenant_id, name, origin, sealed_credentials, key_status, key_hints_json, header_names_json,
      automatic, config_revision)
    SELECT ?, tenant_id, ?, ?, sealed_credentials, key_status, key_hints_json, header_names_json, 1, 1
    FROM model_configs WHERE id = ?`)
  const insertUrl = sqlite.prepare('INSERT OR IGNORE INTO provider_urls VALUES (?, ?, ?)')
  const insertModel = sqlite.prepare(
    `INSERT INTO new_model_configs (provider_id, ${KEPT_COLUMNS}) SELECT ?, ${KEPT_COLUMNS} FROM model_configs WHERE id = ?`,
  )

  /** An account has one Base URL for each protocol, so a protocol's second URL goes to its second provider. */
  const accounts = new Map<string, { providerIds: string[]; urls: Map<string, string[]> }>()
  const takenNames = new Set<string>()
  const nextSuffix = new Map<string, number>()
  function freeName(tenant_id: string, host: string): string {
    for (let count = nextSuffix.get(`${tenant_id}\n${host}`) ?? 1; ; count++) {
      const name = count === 1 ? host : `${host}-${count}`
      if (takenNames.has(`${tenant_id}\n${name}`)) continue
      takenNames.add(`${tenant_id}\n${name}`)
      nextSuffix.set(`${tenant_id}\n${host}`, count + 1)
      return name
    }
  }

  for (const model of sqlite.prepare<[], OldModel>('SELECT * FROM model_configs ORDER BY created_at, name').all()) {
    const { id, tenant_id, api_protocol, base_url, sealed_credentials, key_status } = model
    const { origin = base_url, host = '' } = URL.parse(base_url) ?? {}
    const key = JSON.stringify([tenant_id, origin, key_status, sealed_credentials])
    const account = accounts.get(key) ?? { providerIds: [], urls: new Map<string, string[]>() }
    const urls = account.urls.get(api_protocol) ?? []
    accounts.set(key, account)
    account.urls.set(api_protocol, urls)
    const position = urls.includes(base_url) ? urls.indexOf(base_url) : urls.push(base_url) - 1
    if (position === account.providerIds.length) {
      account.providerIds.push(randomUUID())
      insertProvider.run(
        account.providerIds[position],
        freeName(tenant_id, host.slice(0, 80) || 'provider'),
        origin,
        id,
      )
    }
    insertUrl.run(account.providerIds[position], api_protocol, base_url)
    insertModel.run(account.providerIds[position], id)
  }
  sqlite.exec(FINISH)
}
