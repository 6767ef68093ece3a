// The store and its call log are two files, which a migration and a restore must change as one.
import { readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { rawStore } from '#e2e/support/scratch-store.ts'
import { aCall } from '#main/activity/testing/calls.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { fixtureName, FIXTURES, openApp } from './fixtures.ts'
import { backupsOf, callsIn, copyOfStore, expectWhole, query, start } from './support.ts'

const RELEASED = fixtureName(6)
const RELEASED_FILE = join(FIXTURES, RELEASED, STORE_FILE)
const KILLED = process.platform === 'win32' ? '' : 'SIGKILL'
const NEVER = '^$'

const killedAt = (home: string, ...args: string[]) =>
  start(process.execPath, [join(import.meta.dirname, 'killed.ts'), home, ...args]).outcome
const filesIn = (home: string) => readdirSync(home).map((name) => name.replace(/^calls-\w+/, 'calls'))

async function expectMoved(home: string) {
  await expectWhole(home, RELEASED)
  expect(callsIn(home)).toEqual(callsIn(copyOfStore(RELEASED_FILE)))
  expect(query(home, "SELECT name FROM sqlite_schema WHERE name GLOB 'call_*'")).toEqual(['call_log_file'])
  expect(filesIn(home)).toEqual(['backups', 'calls.db', STORE_FILE, 'modelbay.log'])
}

test.each([
  ['migrating', '^HOME/modelbay.db: INSERT INTO app_data_migrations'],
  ['copying the calls', 'calls.db: COMMIT'],
  ['bringing the copy', '^rename to HOME/calls-'],
  ['naming the copy', '^after HOME/modelbay.db: UPDATE call_log_file SET id = \\?'],
  ['deleting the old rows', '^HOME/modelbay.db: DROP TABLE IF EXISTS call_requests'],
  ['shrinking the store', 'VACUUM'],
  ['deleting the last table', '^HOME/modelbay.db: .*DROP TABLE IF EXISTS main.call_log_state'],
])('an upgrade that is killed while %s loses no call and doubles none', async (_, point) => {
  const home = copyOfStore(RELEASED_FILE)
  expect(await killedAt(home, point)).toBe(KILLED)
  await expectMoved(home)
})

test('two processes that upgrade at once leave one call log, and a store without the room that calls took', async () => {
  const home = copyOfStore(RELEASED_FILE)
  rawStore(home)
    .exec("UPDATE call_requests SET adjusted = hex(zeroblob(90000)) WHERE attempt = 1 AND ending = 'ok'")
    .close()
  const [calls, bytes] = [callsIn(home), statSync(join(home, STORE_FILE)).size]
  expect(await Promise.all([killedAt(home, NEVER), killedAt(home, NEVER)])).toEqual(['finished', 'finished'])
  await expectWhole(home, RELEASED)
  expect([callsIn(home), filesIn(home)]).toEqual([calls, ['backups', 'calls.db', STORE_FILE, 'modelbay.log']])
  expect(statSync(join(home, STORE_FILE)).size).toBeLessThan(bytes / 4)

  const [before] = await backupsOf(home).list()
  const rolledBack = copyOfStore(before!.path)
  expect([query(rolledBack, 'SELECT max(version) FROM app_data_migrations'), callsIn(rolledBack)]).toEqual([[6], calls])
})

test('an upgrade gets past damaged calls, which its backup keeps', async () => {
  const home = copyOfStore(RELEASED_FILE)
  const [page] = query(home, "SELECT rootpage FROM sqlite_schema WHERE name = 'call_requests'") as [number]
  const file = join(home, STORE_FILE)
  writeFileSync(file, readFileSync(file).fill(7, (page - 1) * 4096, page * 4096))
  const app = await openApp(home)
  expect([await app.models.list('default'), await app.backups.list()]).toMatchObject([{ length: 5 }, { length: 1 }])
  await app.close()
})

test.each([
  ['unpacking the backup', 'calls.db: COMMIT', 'before'],
  ['making the safety copy', 'snapshot.draft: COMMIT', 'before'],
  ['bringing the call log', '^after rename to HOME/calls-', 'before'],
  ['deleting the old call log', '^remove HOME/calls-', 'after'],
])('a restore that is killed while %s replaces both files or neither', async (_, point, outcome) => {
  const home = copyOfStore(RELEASED_FILE)
  const app = await openApp(home)
  await app.workspaces.create('later')
  app.callLog.record(aCall())
  await app.close()
  const calls = callsIn(outcome === 'before' ? home : copyOfStore(RELEASED_FILE))

  expect(await killedAt(home, point, RELEASED_FILE)).toBe(KILLED)
  await (await openApp(home)).close()
  expect(query(home, "SELECT id FROM workspaces WHERE id = 'later'")).toEqual(outcome === 'before' ? ['later'] : [])
  expect([callsIn(home), filesIn(home)]).toEqual([calls, ['backups', 'calls.db', STORE_FILE, 'modelbay.log']])
})
