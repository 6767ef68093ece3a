import models from './001-models.ts'
import conversations from './002-conversations.ts'
import fleet from './003-fleet.ts'
import callLog from './004-call-log.ts'
import health from './005-health.ts'
import tokens from './006-tokens.ts'

export interface Migration {
  version: number
  name: string
  /** Runs with foreign keys off, so nothing cascades. They are checked afterwards. */
  sql: string
  /** The tables that it means to take rows from, drop or rename. A loss of rows in any other undoes it. */
  shrinks?: readonly string[]
}

/** Append only: a released migration has already run on people's stores, so it never changes. */
export const MIGRATIONS: readonly Migration[] = [
  { version: 1, name: 'models', sql: models },
  { version: 2, name: 'conversations', sql: conversations },
  { version: 3, name: 'fleet', sql: fleet },
  { version: 4, name: 'call log', sql: callLog },
  { version: 5, name: 'health', sql: health },
  { version: 6, name: 'tokens', sql: tokens },
]
