import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished } from 'vitest'
import { COMPILE_CACHE } from '#e2e/support/compile-cache.ts'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { Backups } from '#main/backups/backups.ts'
import { callLogOf } from '#main/store/call-log/file.ts'
import { Tally } from '#main/store/call-log/tally.ts'
import { totalsOf } from '#main/store/call-log/totals.ts'
import { hasTable, withDatabase } from '#main/store/sqlite.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { EXPECTED_FILE, FIXTURE_ENV, fixtureName, FIXTURES } from './fixtures.ts'
import { readBack } from './read-back.ts'

export const NEXT_BUILD = join(import.meta.dirname, 'next-build.ts')

/** With the call log that lies beside it, if one does. */
export function copyOfStore(file: string) {
  const home = scratchFolder()
  copyFileSync(file, join(home, STORE_FILE))
  for (const name of readdirSync(dirname(file)))
    if (name.startsWith('calls-')) copyFileSync(join(dirname(file), name), join(home, name))
  return home
}

/** A data folder that holds the oldest fixture in today's format, and no backups. */
export async function filledHome() {
  const upgraded = copyOfStore(join(FIXTURES, fixtureName(1), STORE_FILE))
  await readBack(upgraded)
  return copyOfStore(join(upgraded, STORE_FILE))
}

export async function expectWhole(home: string, fixture = fixtureName(1)) {
  expect(await readBack(home)).toMatchObject(JSON.parse(readFileSync(join(FIXTURES, fixture, EXPECTED_FILE), 'utf8')))
  expect(query(home, 'PRAGMA integrity_check')).toEqual(['ok'])
}

/** The first column of each row, read around the product. */
export function query(home: string, sql: string) {
  const sqlite = new Sqlite(join(home, STORE_FILE))
  try {
    return sqlite.prepare(sql).pluck().all()
  } finally {
    sqlite.close()
  }
}

/** Every request in the call log and what its roll-ups sum to, in terms that no format changes. Formats before 4 have none. */
export function callsIn(home: string) {
  const file = join(home, STORE_FILE)
  return withDatabase(callLogOf(file) ?? file, (sqlite) => {
    if (!hasTable(sqlite, 'call_requests')) return { requests: [], sums: [] }
    const requests = sqlite
      .prepare(
        `SELECT purpose, token, model_id, model_name, api_protocol, request_kind, endpoint_host, r.*
         FROM call_requests r JOIN call_sources ON call_sources.id = source_id ORDER BY r.id`,
      )
      .all()
      .map(({ source_id: _source, requests: _count, started_at, sent_after_ms, ...row }) => ({
        sent_at: started_at + (sent_after_ms ?? 0),
        ...Object.fromEntries(Object.entries(row).filter(([, value]) => value !== null)),
        // Earlier formats did not say how or why a member was passed over.
        ...(row.ending?.endsWith('passed_over') ? { ending: 'passed_over', call_error_code: null } : {}),
      }))
    const rollups = sqlite.prepare('SELECT * FROM call_rollups WHERE span >= 900000 ORDER BY span').all()
    const sums = Array.from(Map.groupBy(rollups, ({ span }) => span).values(), (own) => {
      const tally = new Tally()
      for (const { figures, errors_json } of own) tally.addPacked(figures, errors_json)
      return totalsOf(tally, 'call')
    })
    return { requests, sums }
  })
}

export function backupsOf(home: string) {
  const backups = new Backups({ version: '0.0.0-test', home, env: FIXTURE_ENV })
  onTestFinished(() => backups.close())
  return backups
}

export function start(command: string, args: string[]) {
  const child = spawn(command, args, { env: { ...FIXTURE_ENV, ...COMPILE_CACHE } })
  onTestFinished(() => void child.kill('SIGKILL'))
  const outcome = Promise.all([text(child.stdout), once(child, 'exit')]).then(
    ([printed, [, signal]]): string => signal ?? printed.trim(),
  )
  return { child, outcome }
}

/** Its outcome is `opened`, an error's code, or the signal that ended it. */
export function startNextBuild(home: string, ...args: string[]) {
  return start(process.execPath, [NEXT_BUILD, home, ...args])
}
