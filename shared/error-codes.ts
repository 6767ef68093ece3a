export type ErrorCategory =
  | 'authentication'
  | 'permission'
  | 'not_found'
  | 'rate_limit'
  | 'timeout'
  | 'upstream'
  | 'invalid_request'
  | 'empty_output'
  | 'unsupported_protocol'
  | 'cancelled'
  | 'configuration'
  | 'store'
  | 'internal'

interface ErrorTraits {
  category: ErrorCategory
  status: number
  retryable?: true
}

/** Every code is stable, and has a message and a hint in `locales/<language>/errors.json`. */
export const ERROR_CODES = {
  MODEL_AUTHENTICATION_FAILED: { category: 'authentication', status: 422 },
  MODEL_PERMISSION_DENIED: { category: 'permission', status: 422 },
  MODEL_ENDPOINT_NOT_FOUND: { category: 'not_found', status: 422 },
  MODEL_RATE_LIMITED: { category: 'rate_limit', status: 429, retryable: true },
  MODEL_QUOTA_EXHAUSTED: { category: 'rate_limit', status: 429 },
  MODEL_TIMEOUT: { category: 'timeout', status: 504, retryable: true },
  MODEL_CONNECTION_FAILED: { category: 'upstream', status: 502, retryable: true },
  MODEL_INVALID_REQUEST: { category: 'invalid_request', status: 422 },
  MODEL_CONTEXT_TOO_LONG: { category: 'invalid_request', status: 422 },
  MODEL_CONTENT_BLOCKED: { category: 'invalid_request', status: 422 },
  MODEL_FEATURE_UNSUPPORTED: { category: 'invalid_request', status: 422 },
  MODEL_IMAGE_REMOTE_UNSUPPORTED: { category: 'invalid_request', status: 422 },
  MODEL_IMAGE_INVALID: { category: 'invalid_request', status: 422 },
  MODEL_IMAGE_TOO_LARGE: { category: 'invalid_request', status: 422 },
  MODEL_TOO_MANY_IMAGES: { category: 'invalid_request', status: 422 },
  MODEL_REQUEST_TOO_LARGE: { category: 'invalid_request', status: 422 },
  MODEL_TOO_MANY_TOOL_ROUNDS: { category: 'empty_output', status: 502 },
  MODEL_EMPTY_OUTPUT: { category: 'empty_output', status: 502, retryable: true },
  MODEL_OUTPUT_TRUNCATED: { category: 'empty_output', status: 502 },
  MODEL_INVALID_JSON: { category: 'empty_output', status: 502 },
  MODEL_UPSTREAM_ERROR: { category: 'upstream', status: 502, retryable: true },
  MODEL_STREAM_INTERRUPTED: { category: 'upstream', status: 502, retryable: true },
  MODEL_INVALID_RESPONSE: { category: 'upstream', status: 502 },
  MODEL_PROTOCOL_UNSUPPORTED: { category: 'unsupported_protocol', status: 422 },
  MODEL_CANCELLED: { category: 'cancelled', status: 499 },

  MODEL_CONFIG_INVALID: { category: 'configuration', status: 422 },
  MODEL_PROTOCOL_OPTIONS_INVALID: { category: 'configuration', status: 422 },
  MODEL_KEY_REQUIRED: { category: 'configuration', status: 422 },
  MODEL_KEY_UNAVAILABLE: { category: 'configuration', status: 422 },
  MODEL_CONFIG_NOT_FOUND: { category: 'not_found', status: 404 },
  MODEL_CONFIG_VERIFICATION_REQUIRED: { category: 'configuration', status: 409 },
  MODEL_CONFIG_DISABLED: { category: 'configuration', status: 409 },
  MODEL_CONFIG_CONFLICT: { category: 'configuration', status: 409 },
  MODEL_ROLLOUT_PAUSED: { category: 'configuration', status: 409 },
  MODEL_NO_DEFAULT: { category: 'configuration', status: 409 },
  MODEL_VERIFICATION_STALE: { category: 'configuration', status: 409 },
  MODEL_VERIFICATION_DEADLINE_EXCEEDED: { category: 'timeout', status: 504 },

  GATEWAY_TOKEN_INVALID: { category: 'authentication', status: 401 },
  GATEWAY_TOKEN_EXPIRED: { category: 'authentication', status: 401 },
  GATEWAY_BUDGET_SPENT: { category: 'permission', status: 402 },
  GATEWAY_PRICE_UNKNOWN: { category: 'permission', status: 402 },
  GATEWAY_SPEND_UNKNOWN: { category: 'permission', status: 402 },
  GATEWAY_FORBIDDEN: { category: 'permission', status: 403 },
  GATEWAY_PATH_UNKNOWN: { category: 'not_found', status: 404 },
  GATEWAY_BODY_TOO_LARGE: { category: 'invalid_request', status: 413 },
  GATEWAY_BUSY: { category: 'rate_limit', status: 429, retryable: true },

  PROVIDER_HAS_NO_BALANCE: { category: 'not_found', status: 404 },
  PROVIDER_NOT_FOUND: { category: 'not_found', status: 404 },
  CALL_NOT_FOUND: { category: 'not_found', status: 404 },
  WORKSPACE_NOT_FOUND: { category: 'not_found', status: 404 },
  INPUT_INVALID: { category: 'invalid_request', status: 422 },
  PORT_UNAVAILABLE: { category: 'configuration', status: 409 },
  ADDRESS_UNAVAILABLE: { category: 'configuration', status: 409 },
  STORE_TOO_NEW: { category: 'store', status: 409 },
  STORE_UNREADABLE: { category: 'store', status: 409 },
  STORE_WRITE_FAILED: { category: 'store', status: 409 },
  BACKUP_INVALID: { category: 'store', status: 422 },
  BACKUP_LOCKED: { category: 'store', status: 422 },
  INTERNAL_ERROR: { category: 'internal', status: 500 },
} as const satisfies Record<string, ErrorTraits>

export type ErrorCode = keyof typeof ERROR_CODES

export function traitsOf(code: ErrorCode): ErrorTraits {
  return ERROR_CODES[code]
}
