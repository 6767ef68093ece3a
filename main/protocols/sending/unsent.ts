import type { ModelRequest } from '#shared/neutral.ts'
import type { Call } from '../protocol.ts'

/** Names, for the call log, those of these fields that the request sets and the protocol has no place for. */
export function noteUnsent({ request, note }: Call<object>, fields: readonly (keyof ModelRequest)[]): void {
  for (const field of fields) if (request[field] !== undefined) note?.(field)
}
