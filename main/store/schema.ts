import type { Generated, Kysely } from 'kysely'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { MeasuredFacts, StatedFacts } from '#shared/facts.ts'
import type { JsonObject } from '#shared/json.ts'
import type { AttemptStatus, KeyOrder, ModelKind, ModelView, TrustStatus } from '#shared/models.ts'
import type { MasterKeySource } from '#shared/settings.ts'
import type { ProbeId } from '#shared/verification.ts'
import type { HealthTables } from './tables/health-schema.ts'
import type { SuiteTables } from './tables/suite-schema.ts'
import type { TokenTables } from './tables/token-schema.ts'

/** Keys and custom headers, encrypted, with the outline that can be shown without the master key. */
export interface StoredCredentials {
  /** Null where there is neither a key nor a header. */
  sealed_credentials: string | null
  key_status: ModelView['key_status']
  key_hints: string[]
  header_names: string[]
}

/** One account at one host. */
export interface Provider extends StoredCredentials {
  id: string
  tenant_id: string
  name: string
  preset: string | null
  /** By protocol, all on one origin. The first is the usual one. */
  base_urls: Record<string, string>
  /** Made for a model rather than by the user. It is named after its host, and is deleted with its last model. */
  automatic: boolean
  price_multiplier: number
  config_revision: number
}

/** What one version of the catalogue says of a model. It has no source if the catalogue does not know the model. */
export interface Catalogued {
  version: string
  source?: 'catalogue' | 'list_price'
  facts?: StatedFacts
}

/** A model, joined with its provider's Base URL and credentials. */
export interface ModelConfig extends StoredCredentials {
  id: string
  tenant_id: string
  name: string
  /** Saving the model finds or makes another provider, if this one does not have the model's URL and credentials. */
  provider_id: string
  /** The provider's name. */
  provider: string
  provider_preset: string | null
  price_multiplier: number
  kind: ModelKind
  api_protocol: string
  base_url: string
  model: string
  options_by_protocol: Record<string, JsonObject>
  temperature: number | null
  max_output_tokens: number | null
  key_order: KeyOrder
  user_facts: StatedFacts
  measured_facts: MeasuredFacts
  /** From the endpoint's list. They are kept by Base URL and id, so saving the model does not save them. */
  listed_facts: StatedFacts
  /** Null until it has been looked up. */
  catalogued: Catalogued | null
  enabled: boolean
  is_default: boolean
  trust_status: TrustStatus
  verified_at: string | null
  verified_fingerprint: string | null
  verification_attempt_id: string | null
  verification_started_at: string | null
  verification_attempt_status: AttemptStatus
  verification_attempt_error_code: ErrorCode | null
  config_revision: number
  security_revision: number
  key_revision: number
  created_at: string
  updated_at: string
}

type EncodedField =
  | 'options_by_protocol'
  | 'key_hints'
  | 'header_names'
  | 'enabled'
  | 'is_default'
  | `${string}_facts`
  | 'catalogued'

export interface ModelRow extends Omit<ModelConfig, EncodedField> {
  protocol_options_json: string
  key_hints_json: string
  header_names_json: string
  user_facts_json: string
  measured_facts_json: string
  listed_facts_json: string | null
  catalogued_json: string | null
  enabled: number
  is_default: number
}

type CredentialColumns = Pick<ModelRow, 'sealed_credentials' | 'key_status' | 'key_hints_json' | 'header_names_json'>

export interface ProviderRow
  extends
    CredentialColumns,
    Pick<Provider, 'id' | 'tenant_id' | 'name' | 'preset' | 'price_multiplier' | 'config_revision'> {
  origin: string
  automatic: number
  /** Set by the migration, until the credentials have been compared with those of providers that look alike. */
  may_have_twin: Generated<number>
}

export interface StoreInfo {
  store_id: string
  master_key_source: MasterKeySource | null
  /** The account name of the keychain's entry. */
  master_key_entry: string | null
  /** A value that only the right master key decrypts. */
  master_key_check: string | null
}

interface ProbeResultRow {
  id: Generated<number>
  model_id: string
  attempt_id: string
  security_revision: number
  probe: ProbeId
  /** As the test reported it: null for the first key. */
  key_position: number | null
  /** Where that key is in the pool now, from 1. Null once it has been removed. */
  present_position: number | null
  success: number
  error_code: ErrorCode | null
  error_json: string | null
  latency_ms: number | null
  request_id: string | null
  tested_at: string
}

export interface Tables extends HealthTables, SuiteTables, TokenTables {
  store_info: StoreInfo
  settings: { name: string; value_json: string }
  /** The call log knows a workspace by its `log_key`, which a later one of the same name does not share. */
  workspaces: { id: string; created_at: string; log_key: string }
  providers: ProviderRow
  provider_urls: { provider_id: string; api_protocol: string; base_url: string }
  model_configs: Omit<
    ModelRow,
    keyof CredentialColumns | 'provider' | 'provider_preset' | 'price_multiplier' | 'base_url' | 'listed_facts_json'
  >
  listed_facts: { tenant_id: string; base_url: string; model: string; facts_json: string; listed_at: number }
  model_mends: {
    id: Generated<number>
    model_id: string
    name: string
    option: string
    value_json: string
    scope: string
    kept_at: string
  }
  probe_results: ProbeResultRow
  inspections: { id: Generated<number>; model_id: string; security_revision: number; report_json: string }
  routes: { id: string; tenant_id: string; name: string; is_default: Generated<number> }
  route_members: { route_id: string; position: number; model_id: string }
  workspace_roles: {
    tenant_id: string
    role: string
    model_id: string | null
    route_id: string | null
    is_awaited: number
  }
  conversations: { id: string; tenant_id: string; title: string; updated_at: string; setup_json: string }
  conversation_turns: { id: string; conversation_id: string; position: number; text: string; images_json: string }
  conversation_answers: { id: string; turn_id: string; position: number; answer_json: string }
  conversation_texts: {
    rowid: Generated<number>
    conversation_id: string
    tenant_id: string
    updated_at: string
    folded_text: string
  }
  conversation_drafts: { tenant_id: string; conversation_id: string | null; part: string; value_json: string }
  model_renames: { id: Generated<number>; tenant_id: string; old_name: string; new_name: string }
}

export type Db = Kysely<Tables>
