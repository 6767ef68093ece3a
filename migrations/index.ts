import type { Database } from 'better-sqlite3'
import models from './001-models.ts'
import conversations from './002-conversations.ts'
import fleet from './003-fleet.ts'
import callLog from './004-call-log.ts'
import health from './005-health.ts'
import tokens from './006-tokens.ts'
import providers from './007-providers.ts'
import callLogFile from './008-call-log-file.ts'
import gateway from './009-gateway.ts'
import facts from './010-facts.ts'
import tokenLimits from './011-token-limits.ts'
import inspections from './012-inspections.ts'
import tokenMaps from './013-token-maps.ts'
import alerts from './014-alerts.ts'
import roles from './015-roles.ts'
import playground from './016-playground.ts'
import suites from './017-suites.ts'

export interface Migration {
  version: number
  name: string
  /** SQL, or code where SQL will not do. It runs with foreign keys off, so nothing cascades. They are checked afterwards. */
  up: string | ((sqlite: Database) => void)
  /** The tables that it means to take rows from, drop or rename. A loss of rows in any other undoes it. */
  shrinks?: readonly string[]
}

/** Append only: a released migration has already run on people's stores, so it never changes. */
export const MIGRATIONS: readonly Migration[] = [
  { version: 1, name: 'models', up: models },
  { version: 2, name: 'conversations', up: conversations },
  { version: 3, name: 'fleet', up: fleet },
  { version: 4, name: 'call log', up: callLog },
  { version: 5, name: 'health', up: health },
  { version: 6, name: 'tokens', up: tokens },
  { version: 7, name: 'providers', up: providers },
  { version: 8, name: 'call log file', up: callLogFile, shrinks: ['write_counts', 'settings'] },
  { version: 9, name: 'gateway', up: gateway },
  { version: 10, name: 'facts', up: facts },
  { version: 11, name: 'token limits', up: tokenLimits },
  { version: 12, name: 'inspections', up: inspections },
  { version: 13, name: 'token maps', up: tokenMaps },
  { version: 14, name: 'alerts', up: alerts },
  { version: 15, name: 'roles', up: roles },
  { version: 16, name: 'playground', up: playground },
  { version: 17, name: 'suites', up: suites },
]

export function applyMigration(sqlite: Database, { up }: Migration): void {
  if (typeof up === 'string') sqlite.exec(up)
  else up(sqlite)
}
