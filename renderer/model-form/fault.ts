import type { FieldPath } from 'react-hook-form'
import type { ProtocolInfo } from '#shared/catalog.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { ErrorInfo } from '#shared/errors.ts'
import { USER_RATES } from '#shared/facts.ts'
import type { FormValues } from './values.ts'

/** The fields of a model's form and of a provider's. */
export type AnyValues = FormValues & { other_urls: Record<string, string>; price_multiplier: string }
export type FieldName = FieldPath<AnyValues>

const SAME_NAMED_FIELDS = [
  'name',
  'api_protocol',
  'base_url',
  'model',
  'temperature',
  'max_output_tokens',
  'price_multiplier',
] as const
const KEY_FIELDS = new Set(['keys', 'add_keys', 'no_key', 'key_variable'])

/** Where to look first when a failure names no field. */
const USUAL_CAUSE: Partial<Record<ErrorCode, FieldName>> = {
  MODEL_AUTHENTICATION_FAILED: 'key',
  MODEL_PERMISSION_DENIED: 'key',
  MODEL_QUOTA_EXHAUSTED: 'key',
  MODEL_KEY_REQUIRED: 'key',
  MODEL_CONNECTION_FAILED: 'base_url',
  MODEL_ENDPOINT_NOT_FOUND: 'base_url',
  MODEL_INVALID_RESPONSE: 'api_protocol',
}

export function fieldAtFault(error: ErrorInfo, protocol: ProtocolInfo): FieldName | undefined {
  const [field = '', key] = error.field?.split('.') ?? []
  if (error.reason === 'unknown_model') return 'model'
  if (KEY_FIELDS.has(field)) return 'key'
  if (field === 'context_window' || field === 'max_output') return `facts.${field}`
  if (field === 'price') return `facts.${USER_RATES.find((rate) => rate === error.params.rate) ?? 'input'}`
  // The core does not say which header, so the form as a whole shows the error.
  if (field === 'headers') return undefined
  if (field === 'protocol_options' && protocol.options.some((option) => option.key === key)) {
    return `options.${protocol.id}.${key}`
  }
  return SAME_NAMED_FIELDS.find((name) => name === field) ?? USUAL_CAUSE[error.code]
}
