import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { copyFileSync, readdirSync, readFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { text } from 'node:stream/consumers'
import Sqlite from 'better-sqlite3'
import { expect, onTestFinished } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { Backups } from '#main/backups/backups.ts'
import { callLogOf } from '#main/store/call-log/file.ts'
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

/** Every row of the call log, wherever the store keeps it. Formats before 4 have none. */
export function callsIn(home: string) {
  const file = join(home, STORE_FILE)
  return withDatabase(callLogOf(file) ?? file, (sqlite) =>
    ['call_sources', 'call_requests', 'call_rollups'].map((table) =>
      hasTable(sqlite, table)
        ? sqlite.prepare<[], unknown[]>(`SELECT * FROM ${table}`).raw().all().map(withoutEmptyEnd)
        : [],
    ),
  )
}

/** The rows of an earlier format gain empty columns at their end. */
function withoutEmptyEnd(row: unknown[]) {
  return row.slice(0, row.findLastIndex((value) => value !== null) + 1)
}

export function backupsOf(home: string) {
  const backups = new Backups({ version: '0.0.0-test', home, env: FIXTURE_ENV })
  onTestFinished(() => backups.close())
  return backups
}

export function start(command: string, args: string[]) {
  const child = spawn(command, args, { env: FIXTURE_ENV })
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
