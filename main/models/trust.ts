import { findProtocol } from '#main/protocols/table.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { fingerprintOf } from './fingerprint.ts'

/** The only protocol that early StaffDeck had, and so the only one whose models stay trusted on import. */
export const LEGACY_PROTOCOL = 'openai_chat_completions'

/** Whether the configuration that passed a test is the one that the model has today. */
export function isVerified(model: ModelConfig, fingerprint?: string): boolean {
  return model.trust_status === 'verified' && model.verified_fingerprint === (fingerprint ?? fingerprintOf(model))
}

export function isLegacyTrusted(model: ModelConfig): boolean {
  return model.trust_status === 'legacy_trusted' && model.kind === 'chat' && model.api_protocol === LEGACY_PROTOCOL
}

/** Why the model may not be called, if so. A caller that already has today's fingerprint can pass it. */
export function obstacleToCalls(model: ModelConfig, fingerprint?: string): ErrorCode | undefined {
  // Checked first, since neither testing nor enabling could help such a model.
  if (!findProtocol(model.api_protocol)) return 'MODEL_PROTOCOL_UNSUPPORTED'
  if (!isVerified(model, fingerprint) && !isLegacyTrusted(model)) return 'MODEL_CONFIG_VERIFICATION_REQUIRED'
  return model.enabled ? undefined : 'MODEL_CONFIG_DISABLED'
}
