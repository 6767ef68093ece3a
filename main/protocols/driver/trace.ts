import type { Reply } from '#shared/neutral.ts'

/** What the driver saw of one request, filled in as it goes, for the call log. Times are `performance.now()`. */
export interface Trace extends Partial<Pick<Reply, 'usage' | 'stop_reason' | 'response_id' | 'request_id'>> {
  /** Unset where the request was refused before sending. */
  sent_at?: number
  first_output_at?: number
  ended_at?: number
  stream?: boolean
  /** Names of what the gateway or the protocol dropped or changed. */
  adjusted?: readonly string[]
}
