import { existsSync, readFileSync, rmSync, statSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { expect, onTestFinished, test, vi } from 'vitest'
import { rawStore, refusalOf, scratchFolder, scratchStore } from '#e2e/support/scratch-store.ts'
import { LOG_FILE, openLog } from '#main/log/logger.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { migrate } from './upgrade/migrate.ts'
import { readSettings, saveSetting } from './tables/settings.ts'
import { STORE_FILE } from './store.ts'

const NEXT = MIGRATIONS.length + 1
const MARK_NEWER = `INSERT INTO app_data_migrations VALUES (${NEXT}, 'later', 'now')`

test.skipIf(process.platform === 'win32')('a new store is in WAL mode and readable by the user alone', async () => {
  const { home, add } = await scratchStore({ home: join(scratchFolder(), 'new') })
  await add()
  const modes = ['.', STORE_FILE, `${STORE_FILE}-wal`, LOG_FILE].map((file) => statSync(join(home, file)).mode & 0o777)
  expect(modes).toEqual([0o700, 0o600, 0o600, 0o600])
  expect(rawStore(home).pragma('journal_mode', { simple: true })).toBe('wal')
  expect(JSON.parse(readFileSync(join(home, LOG_FILE), 'utf8'))).toMatchObject({ duration_ms: expect.any(Number) })
})

test.each<[string, string, (path: string, home: string) => unknown]>([
  ['newer', 'STORE_TOO_NEW', (_, home) => rawStore(home).exec(MARK_NEWER).close()],
  ['emptied', 'STORE_UNREADABLE', (path) => truncateSync(path, 0)],
  ['cut in half', 'STORE_UNREADABLE', (path) => truncateSync(path, statSync(path).size / 2)],
  ['not SQLite', 'STORE_UNREADABLE', (path) => writeFileSync(path, 'some notes\n'.repeat(500))],
  ['scribbled on', 'STORE_UNREADABLE', (path) => writeFileSync(path, readFileSync(path).fill(7, 8 * 4096))],
  ['without markers', 'STORE_UNREADABLE', (_, home) => rawStore(home).exec('DELETE FROM app_data_migrations').close()],
  ['another program’s', 'STORE_UNREADABLE', (_, home) => rawStore(home).exec('DROP TABLE app_data_migrations').close()],
])('a store that is %s is refused and left untouched', async (_, code, spoil) => {
  const { home, store, add } = await scratchStore()
  await add()
  await store.close()
  const path = join(home, STORE_FILE)
  spoil(path, home)
  const before = readFileSync(path)
  expect(await refusalOf(() => scratchStore({ home }))).toMatchObject({ code })
  expect(readFileSync(path).equals(before)).toBe(true)
})

test('no store is started beside the journal of a missing one', async () => {
  const home = scratchFolder()
  writeFileSync(join(home, `${STORE_FILE}-wal`), 'recent writes')
  expect(await refusalOf(() => scratchStore({ home }))).toMatchObject({ reason: 'store_file_missing' })
  expect(existsSync(join(home, STORE_FILE))).toBe(false)
  rmSync(join(home, `${STORE_FILE}-wal`))
  expect(await refusalOf(() => scratchStore({ home }))).toBeUndefined()
})

test('a running process stops using a store that was migrated past it', async () => {
  const { home, models, add } = await scratchStore()
  await add()
  rawStore(home).exec(MARK_NEWER)
  expect(await refusalOf(() => models.list('default'))).toMatchObject({ code: 'STORE_TOO_NEW' })
  expect(await refusalOf(() => models.remove('default', { name: 'a' }))).toMatchObject({ code: 'STORE_TOO_NEW' })
})

test('pending migrations are applied all together or not at all, and can be tried again', async () => {
  const { home } = await scratchStore()
  const [sqlite, log] = [rawStore(home), openLog(home)]
  const upgrade = (last: string) => () => {
    const later = ['CREATE TABLE extra (a)', last].map((sql, index) => ({
      version: NEXT + index,
      name: 'later',
      up: sql,
    }))
    migrate(sqlite, [...MIGRATIONS, ...later], log)
  }
  const markers = () => sqlite.prepare('SELECT count(*) FROM app_data_migrations').pluck().get()

  expect(await refusalOf(upgrade('INSERT INTO nowhere VALUES (1)'))).toMatchObject({ reason: 'migration_failed' })
  expect([markers(), sqlite.pragma('table_info(extra)')]).toEqual([MIGRATIONS.length, []])
  upgrade('INSERT INTO extra VALUES (1)')()
  expect(markers()).toBe(NEXT + 1)
  await log.flush()
})

test('a migration can rebuild a table that others refer to, and lose rows only where it says so', async () => {
  const { home, add } = await scratchStore()
  const { id } = await add()
  const [sqlite, log] = [rawStore(home), openLog(home)]
  sqlite.exec(
    `INSERT INTO routes VALUES ('r', 'default', 'main', 0); INSERT INTO route_members VALUES ('r', 0, '${id}')`,
  )
  const one = (sql: string) => sqlite.prepare(sql).pluck().get()
  const create = String(one("SELECT sql FROM sqlite_schema WHERE name = 'model_configs'"))
  const rebuild = `${create.replace(/"?model_configs"?/, 'rebuilt')}; INSERT INTO rebuilt SELECT * FROM model_configs;
    DROP TABLE model_configs; ALTER TABLE rebuilt RENAME TO model_configs`
  const rebuilt = [...MIGRATIONS, { version: NEXT, name: 'rebuild', up: rebuild }]
  migrate(sqlite, rebuilt, log)
  expect([one('SELECT count(*) FROM route_members'), one('PRAGMA foreign_keys')]).toEqual([1, 1])

  const drop = { version: NEXT + 1, name: 'drop', up: 'DROP TABLE route_members' }
  expect(await refusalOf(() => migrate(sqlite, [...rebuilt, drop], log))).toMatchObject({ reason: 'migration_failed' })
  expect(one('SELECT count(*) FROM route_members')).toBe(1)
  migrate(sqlite, [...rebuilt, { ...drop, shrinks: ['route_members'] }], log)
  expect(sqlite.pragma('table_info(route_members)')).toEqual([])
  await log.flush()
})

test('migrations are numbered from 1 without gaps', () => {
  expect(MIGRATIONS.map(({ version }) => version)).toEqual(MIGRATIONS.map((_, index) => index + 1))
})

test('reads go on while writes wait for the lock, and the writes keep their order', async () => {
  const { home, store } = await scratchStore()
  const rival = rawStore(home).exec('BEGIN IMMEDIATE')
  const writes = ['dark', 'light'].map((theme) => store.write((db) => saveSetting(db, 'theme', theme)))
  await sleep(20)
  expect(await store.read(readSettings)).toEqual({})
  expect(await refusalOf(() => store.writeIfFree(readSettings))).toMatchObject({ reason: 'store_busy' })
  rival.exec('COMMIT')
  await Promise.all(writes)
  expect(await store.read(readSettings)).toEqual({ theme: 'light' })
})

test('writes give up ten seconds after they were asked for', async () => {
  const { home, store } = await scratchStore()
  rawStore(home).exec('BEGIN IMMEDIATE')
  vi.useFakeTimers({ toFake: ['performance'] })
  onTestFinished(() => void vi.useRealTimers())
  const refusals = Promise.all([1, 2].map(() => refusalOf(() => store.write(readSettings))))
  await sleep(20)
  vi.advanceTimersByTime(9999)
  expect(await Promise.race([refusals, sleep(20, 'waiting')])).toBe('waiting')
  vi.advanceTimersByTime(1)
  expect(await refusals).toMatchObject(Array(2).fill({ code: 'STORE_WRITE_FAILED', reason: 'store_busy' }))
})

test('erasing empties the journal once a reader has finished, and holds up nothing meanwhile', async () => {
  const { home, store } = await scratchStore()
  const reader = rawStore(home).exec('BEGIN; SELECT * FROM settings')
  const erasing = store.erase((db) => saveSetting(db, 'theme', 'dark'))
  await expect.poll(() => store.read(readSettings)).toEqual({ theme: 'dark' })
  reader.exec('COMMIT')
  await erasing
  expect(statSync(join(home, `${STORE_FILE}-wal`)).size).toBe(0)
})

test('a write holds the lock from its start, and a failure undoes all of it', async () => {
  const { home, store } = await scratchStore()
  const other = rawStore(home)
  other.pragma('busy_timeout = 0')
  const writing = store.write(async (db) => {
    expect(() => other.exec('BEGIN IMMEDIATE')).toThrow('locked')
    await saveSetting(db, 'theme', 'dark')
    throw new Error('Changed my mind')
  })
  await expect(writing).rejects.toThrow('Changed my mind')
  expect(await store.read(readSettings)).toEqual({})
})

test.each([
  ["enabled = 1, is_default = 1 WHERE name = 'b'", 'UNIQUE'],
  ["enabled = 0 WHERE name = 'a'", 'default_is_enabled'],
  ["enabled = 1 WHERE name = 'c'", 'enabled_is_trusted'],
  ["name = 'a' WHERE name = 'b'", 'UNIQUE'],
  ["trust_status = 'hopeful' WHERE name = 'c'", 'CHECK'],
  ["verification_attempt_status = 'done'", 'CHECK'],
  ['provider_id = NULL', 'NOT NULL'],
  ["tenant_id = 'nowhere'", 'FOREIGN KEY'],
])('the schema refuses SET %s', async (change, complaint) => {
  const { home, add, pass } = await scratchStore()
  for (const name of ['a', 'b', 'c']) await add({ name })
  await pass('a', true)
  await pass('b')
  expect(() => rawStore(home).exec(`UPDATE model_configs SET ${change}`)).toThrow(complaint)
})

test('watching reports the writes of others, and not its own', async () => {
  const { home, store, add } = await scratchStore()
  vi.useFakeTimers({ toFake: ['setInterval', 'clearInterval'] })
  const onForeignWrite = vi.fn<() => void>()
  const stop = store.watch(onForeignWrite)
  await add()
  vi.advanceTimersByTime(1000)
  expect(onForeignWrite).toHaveBeenCalledTimes(0)
  rawStore(home).exec("UPDATE model_configs SET name = 'b'")
  vi.advanceTimersByTime(1000)
  expect(onForeignWrite).toHaveBeenCalledTimes(1)
  stop()
  vi.useRealTimers()
})

test.each([
  "PRAGMA defer_foreign_keys = ON; UPDATE model_configs SET tenant_id = 'nowhere'",
  "PRAGMA ignore_check_constraints = ON; UPDATE model_configs SET trust_status = 'unverified'; PRAGMA ignore_check_constraints = OFF",
  'DROP INDEX uq_model_configs_tenant_default; UPDATE model_configs SET is_default = 1',
  'DELETE FROM store_info',
])('a migration that breaks an invariant is not marked: %s', async (sql) => {
  const { home, add, pass } = await scratchStore()
  for (const name of ['a', 'b']) await add({ name }).then(() => pass(name, true))
  const [sqlite, log] = [rawStore(home), openLog(home)]
  sqlite.exec('UPDATE model_configs SET enabled = 1')
  const upgrade = () => migrate(sqlite, [...MIGRATIONS, { version: NEXT, name: 'later', up: sql }], log)
  expect(await refusalOf(upgrade)).toMatchObject({ reason: 'migration_failed' })
  expect(sqlite.prepare('SELECT count(*) FROM app_data_migrations').pluck().get()).toBe(MIGRATIONS.length)
  await log.flush()
})
