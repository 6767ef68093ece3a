/** Upstream requests that one call may make to one model: retries, empty output, JSON repair and other keys together. */
export const REQUESTS_PER_CALL = 3

/** Further requests that one call may make to one model, each changed in answer to a refusal. */
export const MAX_MENDS_PER_CALL = 8
/** For each model. */
export const MAX_KEPT_MENDS = 40

/** The longest pause before a retry. An endpoint that asks for more gets a failure with `retry_after_ms`. */
export const MAX_BACKOFF_MS = 2000

export const CONNECT_MS = 15_000
export const JSON_CALL_MS = 120_000
export const LIST_PAGE_MS = 30_000

export const MAX_TOOL_ROUNDS = 10
export const MAX_KEYS = 8

/** The longest `Retry-After` that is honoured as the cooldown of a key or a route's member. */
export const MAX_COOLDOWN_MS = 24 * 3_600_000
