// Temporary: goes once `responses/protocol.ts` no longer names it.
export const COMMON_REMEDIES = undefined
