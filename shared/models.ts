import type { ErrorCode } from './error-codes.ts'
import type { Facts, FactsPatch, StatedFacts } from './facts.ts'
import type { JsonObject } from './json.ts'
import type { Capability, Suggestion, TrustStatus } from './verification.ts'

export type { TrustStatus }

export const DEFAULT_WORKSPACE = 'default'

export type ModelKind = 'chat' | 'embedding'

export type AttemptStatus = 'idle' | 'verifying' | 'succeeded' | 'failed'

export type KeyOrder = 'in_turn' | 'random'

export type ModelRef = { id: string } | { name: string }

/** A model as hosts show it. Credentials are write-only, so it has only key hints and header names. Times are ISO 8601. */
export interface ModelView {
  id: string
  tenant_id: string
  name: string
  kind: ModelKind
  provider_id: string
  /** The provider's name. The Base URL, keys and headers are the provider's. */
  provider: string
  api_protocol: string
  /** False for a row whose protocol this build does not know. */
  supported: boolean
  base_url: string
  model: string
  /** The current protocol's options, as stored. */
  protocol_options: JsonObject
  /** Every protocol's, so that a form can switch protocol and back. */
  options_by_protocol: Record<string, JsonObject>
  /** `missing` is a model that waits for a key; `none` is the explicit choice of no key. */
  key_status: 'set' | 'none' | 'missing'
  key_count: number
  /** The last four characters of each key; empty for a key too short to show any. */
  key_hints: string[]
  key_order: KeyOrder
  header_names: string[]
  temperature: number | null
  max_output_tokens: number | null
  /** Its price is the one that holds now, for the usual service tier. */
  facts: Facts
  /** Those that the user has stated. */
  user_facts: StatedFacts
  enabled: boolean
  is_default: boolean
  /** Trusted, enabled and supported: the resolver would let it be called. */
  in_service: boolean
  trust_status: TrustStatus
  verified_at: string | null
  verified_fingerprint: string | null
  verification_attempt_id: string | null
  verification_started_at: string | null
  verification_attempt_status: AttemptStatus
  verification_attempt_error_code: ErrorCode | null
  /** The latest result of each probe under the present security revision. */
  capabilities: (Capability & { tested_at: string })[]
  /** The edits that those results suggest. */
  suggestions: Suggestion[]
  config_revision: number
  security_revision: number
  key_revision: number
  created_at: string
  updated_at: string
}

/** Whether a default is missing and up to the user. While every chat model is untested, the first to pass becomes it. */
export function lacksDefault(models: readonly ModelView[], routes: readonly { is_default: boolean }[] = []): boolean {
  const hasTrusted = models.some(({ kind, trust_status }) => kind === 'chat' && trust_status !== 'unverified')
  return hasTrusted && ![...models, ...routes].some(({ is_default }) => is_default)
}

/** By name, what is affected when some models or routes are deleted or leave service. */
export interface Dependents {
  /** The default model or route, if it is among them or is a failing route. */
  default_model: string[]
  /** Likewise for the other roles. */
  fast_model: string[]
  search_model: string[]
  /** Routes that are left with no member in service. */
  failing_routes: string[]
  /** Routes that lose a member, and have another in service. */
  working_routes: string[]
  /** Tokens whose fallback is among them, or is a failing route. */
  tokens: string[]
}

/** In the order in which they are shown. Each has a sentence in `locales/<language>/models.json`. */
export const DEPENDENT_KINDS = [
  'default_model',
  'fast_model',
  'search_model',
  'failing_routes',
  'tokens',
  'working_routes',
] as const

/** An edit of keys and custom headers. What it leaves out stays as it is. */
export interface CredentialInput {
  /** Replaces the keys. Blank entries are ignored, and none at all means unchanged. */
  keys?: string[]
  /** Adds to the stored keys. */
  add_keys?: string[]
  /** Replaces one of the stored keys, counting from 1. */
  replace_key?: { position: number; key: string }
  /** Copies the key from this environment variable, once, in place of `keys`. */
  key_variable?: string
  /** The explicit choice of no key, for local servers. */
  no_key?: boolean
  /** Merged into the custom headers by name; null removes one. */
  headers?: Record<string, string | null>
}

/** An edit of one model. One that changes its URL or credentials moves it away from its provider's other models. */
export interface ModelPatch extends CredentialInput {
  name?: string
  /** The name of a provider to join, in place of a Base URL and credentials. */
  provider?: string
  api_protocol?: string
  base_url?: string
  model?: string
  /** Tuning: it ends no trust. */
  key_order?: KeyOrder
  temperature?: number | null
  max_output_tokens?: number | null
  user_facts?: FactsPatch
  /** Null clears the context window that an inspection measured. */
  measured_window?: null
  /** The preset that filled in the Base URL. A local server's is kept with the provider, whose models are then free. */
  preset?: string
  /** Merged by key into the options of the protocol that the model has after this edit; null unsets one. */
  protocol_options?: JsonObject
  /** The `config_revision` that the editor saw. If it has moved, the edit is refused as a conflict. */
  expected_revision?: number
}

export interface NewModel extends Omit<ModelPatch, 'expected_revision'> {
  name: string
  api_protocol: string
  base_url: string
  model: string
  kind?: ModelKind
}

/** What saving a form would do, worked out by the code that would do it. */
export interface ModelPreview {
  /** Null until the Base URL is valid. */
  request_url: string | null
  /** The key would cross a network unencrypted: plain http to a host that is not loopback. */
  key_travels_in_clear: boolean
  /** The edit changes a security field, so trust and service would end. */
  ends_trust: boolean
  /** The edit moves to another scheme, host or port, so stored credentials will not follow. */
  needs_key_again: boolean
}
