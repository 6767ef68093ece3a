// The rules of trust and service. Each gives the next state, or the very same object where nothing changes, or throws.
import { isDeepStrictEqual } from 'node:util'
import { protocolOf } from '#main/protocols/table.ts'
import type { ModelConfig, StoredCredentials } from '#main/store/schema.ts'
import { credentialsOf } from '#main/store/tables/providers.ts'
import { ModelbayError } from '#shared/errors.ts'
import { sameOrigin } from './base-url.ts'
import type { ModelFields } from './fields.ts'
import { currentOptions, fingerprintOf } from './fingerprint.ts'
import { isLegacyTrusted, isVerified } from './trust.ts'

const TUNING = ['name', 'temperature', 'max_output_tokens', 'key_order', 'user_facts'] as const

const NO_ATTEMPT = {
  verification_attempt_id: null,
  verification_started_at: null,
  verification_attempt_status: 'idle',
  verification_attempt_error_code: null,
} as const

const UNTESTED = {
  enabled: false,
  is_default: false,
  trust_status: 'unverified',
  verified_at: null,
  verified_fingerprint: null,
  ...NO_ATTEMPT,
} as const

const NO_PROVIDER = { provider_preset: null, price_multiplier: 1 } as const
const NOT_LOOKED_UP = { listed_facts: {}, catalogued: null } as const

/** The preset and price multiplier for the model at `base_url`. They are kept only while the origin stays the same. */
export function providerTraits(
  model: ModelConfig | undefined,
  base_url: string,
): Pick<ModelConfig, keyof typeof NO_PROVIDER> {
  if (!model || !sameOrigin(model.base_url, base_url)) return NO_PROVIDER
  return { provider_preset: model.provider_preset, price_multiplier: model.price_multiplier }
}

export function created(
  identity: Pick<ModelConfig, 'id' | 'tenant_id'> & { provider_id?: string },
  fields: ModelFields,
  source: StoredCredentials,
  now: string,
): ModelConfig {
  // For a copy, `source` is the whole original model, so only its credential fields are taken.
  const credentials = credentialsOf(source)
  const revisions = { config_revision: 1, security_revision: 1, key_revision: 1 }
  return {
    provider_id: '',
    provider: '',
    ...NO_PROVIDER,
    ...identity,
    ...fields,
    ...credentials,
    ...UNTESTED,
    ...NOT_LOOKED_UP,
    measured_facts: {},
    ...revisions,
    created_at: now,
    updated_at: now,
  }
}

export function changesEndpoint(before: ModelFields, after: ModelFields): boolean {
  return (
    before.api_protocol !== after.api_protocol ||
    before.base_url !== after.base_url ||
    before.model !== after.model ||
    !isDeepStrictEqual(currentOptions(before), currentOptions(after))
  )
}

/** `credentials` are given only where they really change. */
export function edited(
  model: ModelConfig,
  fields: ModelFields,
  credentials: StoredCredentials | undefined,
  now: string,
): ModelConfig {
  const next = { ...model, ...fields, config_revision: model.config_revision + 1, updated_at: now }
  if (credentials || changesEndpoint(model, fields)) {
    const key_revision = model.key_revision + (credentials ? 1 : 0)
    return {
      ...next,
      ...(credentials && credentialsOf(credentials)),
      ...UNTESTED,
      ...providerTraits(model, fields.base_url),
      ...((model.base_url !== fields.base_url || model.model !== fields.model) && NOT_LOOKED_UP),
      measured_facts: {},
      security_revision: model.security_revision + 1,
      key_revision,
    }
  }
  return TUNING.some((field) => !isDeepStrictEqual(model[field], fields[field])) ? next : model
}

/** For a pool whose every key has passed, so trust stays. A running test of the old pool becomes stale. */
export function withTestedKeys(model: ModelConfig, credentials: StoredCredentials, now: string): ModelConfig {
  const next = {
    ...model,
    ...credentialsOf(credentials),
    ...(model.verification_attempt_status === 'verifying' && NO_ATTEMPT),
    config_revision: model.config_revision + 1,
    key_revision: model.key_revision + 1,
    updated_at: now,
  }
  return isVerified(model) ? { ...next, verified_fingerprint: fingerprintOf(next) } : next
}

export function enabled(model: ModelConfig, now: string): ModelConfig {
  if (model.enabled && isLegacyTrusted(model)) return model
  requireVerified(model)
  return model.enabled ? model : { ...model, enabled: true, updated_at: now }
}

export function disabled(model: ModelConfig, now: string): ModelConfig {
  return model.enabled ? { ...model, enabled: false, is_default: false, updated_at: now } : model
}

export function madeDefault(model: ModelConfig, now: string): ModelConfig {
  if (model.is_default && isLegacyTrusted(model)) return model
  requireVerified(model)
  if (!model.enabled) throw new ModelbayError('MODEL_CONFIG_DISABLED')
  if (model.kind !== 'chat') throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: 'default_needs_chat' })
  return model.is_default ? model : { ...model, is_default: true, updated_at: now }
}

export function requireRevision(model: ModelConfig, expected: number): void {
  if (model.config_revision !== expected) throw new ModelbayError('MODEL_CONFIG_CONFLICT')
}

function requireVerified(model: ModelConfig): void {
  protocolOf(model.api_protocol)
  if (!isVerified(model)) throw new ModelbayError('MODEL_CONFIG_VERIFICATION_REQUIRED')
}
