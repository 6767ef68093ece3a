export const CAPTURES_FILE = 'captures.db'

export interface CaptureRow {
  call_id: string
  workspace: string
  token_id: string
  started_at: number
  /** Enough of the prompt to tell which calls it resembles. Null for a call that no later one is compared with. */
  outline: string | null
  sealed: string
}
