import {
  copyFileSync,
  mkdirSync,
  readdirSync,
  readFileSync,
  renameSync,
  rmSync,
  statSync,
  writeFileSync,
} from 'node:fs'
import { basename, join } from 'node:path'
import Sqlite from 'better-sqlite3'
import * as fc from 'fast-check'
import { afterAll, expect, test } from 'vitest'
import { GREETING, PROTOCOL_IDS, startContractServer, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { makeScratch, modelAt, openTestApp } from '#e2e/support/index.ts'
import { MASTER_KEY, rawCallLog, rawStore, refusalOf, scratchFolder, scratchStore } from '#e2e/support/scratch-store.ts'
import { aCall, RATE_LIMITED } from '#main/activity/testing/calls.ts'
import { createApp } from '#main/app.ts'
import { keychainOf } from '#main/secrets/keychain.ts'
import { wrapKey } from '#main/secrets/passphrase.ts'
import { backUpOnce } from '#main/store/backup/backup-folder.ts'
import { copyStore } from '#main/store/backup/copy-store.ts'
import { callLogOf } from '#main/store/call-log/file.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import { textOf, userMessage } from '#shared/neutral.ts'
import { Backups } from './backups.ts'
import { create, restore } from './tasks.ts'

const PASSPHRASE = 'a harbour at dawn'
const server = await startContractServer()
afterAll(() => server.close())

async function machine(name = 'work') {
  const core = await openTestApp()
  await core.addInService(modelAt(server, PROTOCOL_IDS[0], { name }))
  await core.app.callLog.flush()
  return core
}

const names = async ({ app }) => (await app.models.list('default')).map(({ name }) => name)
const ask = async (app) =>
  textOf((await app.client.generateText({ workspace: 'default' }, { messages: [userMessage('Hi')] })).content)

/** As the first release made them: the database alone, with no checksum. */
async function earlierBackup({ home }) {
  const path = join(scratchFolder(), 'earlier.db')
  await copyStore(join(home, STORE_FILE), path)
  return path
}

/** Runs a task on this thread, so that `act` happens exactly while the backup or safety copy is being made. */
function duringCopy({ app }, task, input, act: (stop: () => void) => unknown) {
  const stopping = new AbortController()
  let hasActed = false
  return task(input, {
    platform: app.platform,
    log: app.log,
    keychain: keychainOf(app.platform),
    openStore: () => scratchStore(app.platform),
    signal: stopping.signal,
    throwIfCancelled: () => stopping.signal.throwIfAborted(),
    onProgress() {
      if (!hasActed) act(() => stopping.abort())
      hasActed = true
    },
  })
}

const callsOf = async ({ app }) => (await app.workspaces.contents('default')).calls
const callLogsIn = (folder) => readdirSync(folder, { recursive: true }).filter((name) => /calls-\w+\.db$/.test(name))

async function addCall({ app }) {
  app.callLog.record(aCall())
  await app.callLog.flush()
}

const draftsIn = (folder) => readdirSync(folder, { recursive: true }).filter((name) => name.includes('.draft'))

test('a restore takes effect in a running app, and can itself be undone', async () => {
  await using core = await machine()
  const { path } = await core.app.backups.create()
  await core.app.models.edit('default', { name: 'work' }, { name: 'later' })
  const { replaced } = await core.app.backups.restore({ path })
  expect([await names(core), await ask(core.app)]).toEqual([['work'], GREETING])
  await core.app.backups.restore({ path: replaced })
  expect(await names(core)).toEqual(['later'])
})

test('with a passphrase, keys, trust and the proxy login move to a machine with another master key', async () => {
  await using from = await machine()
  await using to = await machine('other')
  const proxy_credentials = { username: 'user', password: 'proxy-secret' }
  await from.app.networkSettings.update({ proxy_url: 'proxy.test:1', proxy_credentials })
  const { path } = await from.app.backups.create({ passphrase: PASSPHRASE })
  for (const secret of [TEST_KEY, PASSPHRASE, 'proxy.test', 'CREATE TABLE', from.env.MODELBAY_MASTER_KEY])
    expect(readFileSync(path).includes(secret)).toBe(false)
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600)

  const locked = { code: 'BACKUP_LOCKED', field: 'passphrase' }
  const inspect = (passphrase?: string) => to.app.backups.inspect({ path, passphrase })
  expect(await refusalOf(inspect)).toMatchObject({ ...locked, reason: null })
  expect(await refusalOf(() => inspect('not this one'))).toMatchObject({ ...locked, reason: 'passphrase_wrong' })
  expect(await inspect(PASSPHRASE)).toMatchObject({ models: 1, keys: 'passphrase' })
  await expect(to.app.backups.restore({ path })).rejects.toMatchObject({ code: 'BACKUP_LOCKED' })
  await expect(to.app.backups.restore({ path, passphrase: 'not this one' })).rejects.toMatchObject({
    details: { reason: 'passphrase_wrong' },
  })
  expect(await names(to)).toEqual(['other'])

  expect(await to.app.backups.restore({ path, passphrase: PASSPHRASE })).toMatchObject({
    models: 1,
    waiting_for_keys: 0,
  })
  expect(await ask(to.app)).toBe(GREETING)
  expect(await (await to.app.networkSettings.policy()).openCredentials()).toEqual(proxy_credentials)
})

test('a route in a running app still answers after a restore has encrypted its keys under a new master key', async () => {
  await using core = await machine()
  await core.app.routes.set('default', { name: 'route', members: ['work'] })
  await core.app.routes.makeDefault('default', { name: 'route' })
  expect(await ask(core.app)).toBe(GREETING)
  const { path } = await core.app.backups.create({ passphrase: PASSPHRASE })
  core.env.MODELBAY_MASTER_KEY = Buffer.alloc(32, 7).toString('base64')
  const backups = new Backups(core.app.platform)
  await backups.restore({ path, passphrase: PASSPHRASE }).finally(() => backups.close())
  expect(await ask(core.app)).toBe(GREETING)
})

test('without one, another machine is told first that the models will wait for keys', async () => {
  await using from = await machine()
  await using to = await machine('other')
  const { path } = await from.app.backups.create()
  await expect(to.app.backups.restore({ path })).rejects.toMatchObject({ details: { reason: 'backup_without_key' } })
  expect(await to.app.backups.restore({ path, without_keys: true })).toMatchObject({ waiting_for_keys: 1 })
  expect(await to.app.models.list('default')).toMatchObject([
    { name: 'work', key_status: 'missing', trust_status: 'unverified', enabled: false },
  ])
})

test('a truncated, foreign or newer file replaces nothing', async () => {
  await using core = await machine()
  const whole = readFileSync((await core.app.backups.create()).path)
  const unmarked = readFileSync(await earlierBackup(core))
  const path = join(core.home, 'candidate.db')
  const altered = (bytes, sql) => {
    const sqlite = new Sqlite(bytes)
    return sqlite.exec(sql).serialize()
  }
  const candidates = [
    [whole.subarray(0, -4096), 'backup_damaged'],
    [whole.subarray(0, -1), 'backup_damaged'],
    [whole.subarray(0, 5000), 'backup_damaged'],
    [Buffer.alloc(0), 'backup_foreign'],
    [Buffer.from('{"models": []}'.repeat(99)), 'backup_foreign'],
    [altered(':memory:', 'CREATE TABLE notes (text)'), 'backup_foreign'],
    [altered(unmarked, "INSERT INTO app_data_migrations VALUES (999, 'future', '')"), 'backup_too_new'],
    [altered(unmarked, 'DROP TABLE routes'), 'backup_damaged'],
    [unmarked.subarray(0, -4096), 'backup_damaged'],
  ]
  for (const [bytes, reason] of candidates) {
    writeFileSync(path, bytes)
    await expect(core.app.backups.restore({ path })).rejects.toMatchObject({
      code: 'BACKUP_INVALID',
      details: { reason },
    })
  }
  expect([await ask(core.app), (await core.app.backups.list()).length]).toEqual([GREETING, 1])
})

test('a backup never overwrites a file, the store least of all', async () => {
  await using core = await machine()
  await expect(core.app.backups.create({ path: join(core.home, 'modelbay.db') })).rejects.toMatchObject({
    details: { reason: 'file_exists' },
  })
})

test('a lost master key can be reset, and a process that still holds it seals nothing more under it', async () => {
  await using core = await machine()
  await expect(core.app.backups.resetMasterKey()).rejects.toMatchObject({ details: { reason: 'master_key_not_lost' } })
  const env = { ...core.env, MODELBAY_MASTER_KEY: Buffer.alloc(32, 7).toString('base64') }
  const app = await createApp({ ...core.app.platform, env })
  try {
    expect(await app.backups.resetMasterKey()).toEqual({ waiting_for_keys: 1 })
    await app.models.edit('default', { name: 'work' }, { keys: [TEST_KEY] })
    await app.verifier.verify('default', { name: 'work' }, { activate: true })
    expect(await ask(app)).toBe(GREETING)
    await expect(core.app.models.create('default', modelAt(server, PROTOCOL_IDS[0]))).rejects.toMatchObject({
      code: 'MODEL_KEY_UNAVAILABLE',
    })
  } finally {
    await app.close()
  }
})

test('after a rollback, the next upgrade is backed up afresh', async () => {
  await using core = await machine()
  const { backups, models } = core.app
  await backUpOnce(core.home, 1)
  await backups.restore(await backups.create())
  await models.edit('default', { name: 'work' }, { name: 'later' })
  await backUpOnce(core.home, 1)
  const beforeUpgrades = (await backups.list()).filter(({ occasion }) => occasion === 'migration')
  expect(beforeUpgrades.map(({ path }) => readFileSync(path).includes('later'))).toEqual([true, false])
})

test.skipIf(process.platform === 'win32')('a running app writes nothing to a store that was moved aside', async () => {
  await using core = await machine()
  renameSync(join(core.home, 'modelbay.db'), join(core.home, 'aside.db'))
  await expect(core.app.settings.update({ theme: 'dark' })).rejects.toMatchObject({
    details: { reason: 'store_replaced' },
  })
})

test('a store that was copied while in use is restored with the changes in its journal', async () => {
  await using core = await machine()
  const path = join(core.home, 'copied.db')
  for (const suffix of ['', '-wal']) copyFileSync(join(core.home, STORE_FILE + suffix), path + suffix)
  await core.app.models.remove('default', { name: 'work' })
  await core.app.backups.restore({ path })
  expect([await names(core), await ask(core.app)]).toEqual([['work'], GREETING])
})

test('a backup that is stopped leaves no file', async () => {
  await using core = await machine()
  await expect(duringCopy(core, create, {}, (stop) => stop())).rejects.toMatchObject({ name: 'AbortError' })
  expect(readdirSync(join(core.home, 'backups'))).toEqual([])
})

test.each([
  ['plain', undefined],
  ['encrypted', PASSPHRASE],
])('no %s backup restores once a bit is flipped, or its length is changed', async (_, passphrase) => {
  await using core = await machine()
  const whole = readFileSync((await core.app.backups.create({ passphrase })).path)
  await core.app.models.edit('default', { name: 'work' }, { name: 'later' })
  const path = join(scratchFolder(), 'changed.db')
  const flip = (at, bit) => Buffer.from(whole).fill(whole[at] ^ (1 << bit), at, at + 1)
  const expectRefused = async (bytes) => {
    writeFileSync(path, bytes)
    expect(await refusalOf(() => core.app.backups.restore({ path, passphrase }))).toMatchObject({
      code: 'BACKUP_INVALID',
    })
  }

  // The fields that tell the kinds of backup apart, and the cut that leaves a whole database.
  for (let at = 15; at < 32; at++) for (const bit of [0, 1]) await expectRefused(flip(at, bit))
  await expectRefused(whole.subarray(0, -4096))
  const offset = fc.oneof(
    fc.nat(199),
    fc.nat(whole.length - 1),
    fc.nat(63).map((back) => whole.length - 1 - back),
  )
  const change = fc.oneof(
    {
      weight: 4,
      arbitrary: fc.tuple(offset, fc.nat(7)).map(
        ([at, bit]) =>
          () =>
            flip(at, bit),
      ),
    },
    offset.map((length) => () => whole.subarray(0, length)),
    fc.constantFrom(1, 32, 4096).map((more) => () => Buffer.concat([whole, Buffer.alloc(more)])),
  )
  await fc.assert(
    fc.property(change, (changed) => expectRefused(changed())),
    { seed: 7, numRuns: 80 },
  )
  expect([await names(core), draftsIn(core.home)]).toEqual([['later'], []])

  writeFileSync(path, whole)
  await core.app.backups.restore({ path, passphrase })
  expect(await names(core)).toEqual(['work'])
})

test('nothing of an encrypted backup is readable outside the data folder, even for a moment', async () => {
  await using core = await machine()
  const folder = scratchFolder()
  let during
  const request = { path: join(folder, 'safe.db'), passphrase: PASSPHRASE }
  await duringCopy(core, create, request, () => (during = readdirSync(folder)))
  expect([during, readdirSync(folder), draftsIn(core.home)]).toEqual([[], ['safe.db'], []])
})

test("an earlier version's backup with a passphrase still brings its keys", async () => {
  await using from = await machine()
  await using to = await machine('other')
  const path = await earlierBackup(from)
  const wrapped = await wrapKey(Buffer.from(from.env.MODELBAY_MASTER_KEY, 'base64'), PASSPHRASE)
  new Sqlite(path).exec(`CREATE TABLE backup_key AS SELECT '${wrapped}' AS wrapped`).close()
  expect(await to.app.backups.inspect({ path })).toMatchObject({ keys: 'passphrase' })
  await to.app.backups.restore({ path, passphrase: PASSPHRASE })
  expect([await names(to), await ask(to.app)]).toEqual([['work'], GREETING])
})

test('a plain backup is a database of whole pages, and copies that SQLite makes of it need no checksum', async () => {
  await using core = await machine()
  const { path, bytes } = await core.app.backups.create()
  const sqlite = new Sqlite(path, { readonly: true })
  expect([bytes % 4096, sqlite.pragma('integrity_check', { simple: true })]).toEqual([0, 'ok'])
  const copy = join(scratchFolder(), 'copy.db')
  await sqlite.backup(copy).finally(() => sqlite.close())
  expect(await core.app.backups.restore({ path: copy })).toMatchObject({ models: 1 })
})

test('the outline counts what a backup brings and what it would replace', async () => {
  await using core = await machine()
  const { backups, callLog, tokens, workspaces } = core.app
  await callLog.flush()
  const { path } = await backups.create()
  const before = (await backups.inspect({ path })).replaces
  expect(before).toMatchObject({ workspaces: 1, models: 1, routes: 0, tokens: 0, conversations: 0 })
  await workspaces.create('team')
  await tokens.create('team', { name: 'editor' })
  callLog.record(aCall([RATE_LIMITED, {}]))
  await callLog.flush()
  const now = { ...before, workspaces: 2, tokens: 1, calls: before.calls + 1 }
  expect(await backups.inspect({ path })).toEqual({ ...before, keys: 'here', replaces: now })
  expect(await backups.restore({ path })).toMatchObject({ ...before, replaced_counts: now })

  const home = scratchFolder()
  writeFileSync(join(home, STORE_FILE), 'some notes'.repeat(500))
  expect(await new Backups({ ...core.app.platform, home }).inspect({ path })).toMatchObject({ replaces: null })
})

test('no write falls between the safety copy and the swap', async () => {
  await using core = await machine()
  const { path } = await core.app.backups.create()
  const other = rawStore(core.home)
  other.pragma('busy_timeout = 0')
  const writes: Promise<unknown>[] = []
  await duringCopy(core, restore, { path }, () => {
    const foreign = async () => other.exec("UPDATE model_configs SET name = 'lost'")
    writes.push(
      foreign().catch(({ code }) => code),
      core.app.models.edit('default', { name: 'work' }, { name: 'after' }),
    )
  })
  const [foreignOutcome] = await Promise.all(writes)
  expect([foreignOutcome, await names(core)]).toEqual(['SQLITE_BUSY', ['after']])
})

test('a backup and a safety copy each hold their calls, and a call made during the restore comes after it', async () => {
  await using core = await machine()
  const { backups, callLog } = core.app
  const calls = await callsOf(core)
  const { path } = await backups.create()
  await addCall(core)
  await addCall(core)
  const rival = rawCallLog(core.home)
  const { replaced } = await duringCopy(core, restore, { path }, () => {
    expect(() => rival.exec('BEGIN IMMEDIATE')).toThrow('locked')
    rival.close()
    void addCall(core)
  })
  await callLog.flush()
  expect([await callsOf(core), callLogsIn(core.home).length]).toEqual([calls + 1, 1])
  await backups.restore({ path: replaced })
  expect(await callsOf(core)).toBe(calls + 2)
})

test('a copied store brings the call log that lies beside it, unless that is damaged', async () => {
  await using from = await machine()
  await using to = await machine('other')
  await addCall(from)
  const folder = scratchFolder()
  const callLog = basename(callLogOf(join(from.home, STORE_FILE)))
  for (const name of [STORE_FILE, callLog])
    for (const suffix of ['', '-wal']) copyFileSync(join(from.home, name + suffix), join(folder, name + suffix))
  const request = { path: join(folder, STORE_FILE), without_keys: true }
  const calls = await callsOf(from)
  expect(await to.app.backups.restore(request)).toMatchObject({ calls })
  expect(await callsOf(to)).toBe(calls)

  rmSync(join(folder, `${callLog}-wal`))
  writeFileSync(join(folder, callLog), 'some notes'.repeat(500))
  expect(await refusalOf(() => to.app.backups.restore(request))).toMatchObject({ reason: 'backup_calls_damaged' })
  rmSync(join(folder, callLog))
  expect(await to.app.backups.restore(request)).toMatchObject({ models: 1, calls: 0 })
})

test('a damaged call log stops neither a backup nor a restore', async () => {
  const { home, store, add } = await scratchStore()
  await add()
  await store.close()
  writeFileSync(callLogOf(join(home, STORE_FILE)), 'some notes'.repeat(500))
  const backups = new Backups({ version: '0', home, env: { MODELBAY_MASTER_KEY: MASTER_KEY } })
  expect(await backups.restore(await backups.create())).toMatchObject({ models: 1, calls: 0 })
  await backups.close()
})

test('a restore that is stopped before the swap changes nothing, and leaves nothing', async () => {
  await using core = await machine()
  const { backups, models } = core.app
  const { path } = await backups.create()
  await models.edit('default', { name: 'work' }, { name: 'later' })
  await expect(duringCopy(core, restore, { path }, (stop) => stop())).rejects.toMatchObject({ name: 'AbortError' })
  expect(await refusalOf(() => backups.inspect({ path }, AbortSignal.abort()))).toMatchObject({
    code: 'MODEL_CANCELLED',
  })
  expect(callLogsIn(core.home)).toHaveLength(1)
  expect([await names(core), (await backups.list()).length, draftsIn(core.home)]).toEqual([['later'], 1, []])
})

test('a file that takes the name during a backup is not overwritten', async () => {
  await using core = await machine()
  const path = join(scratchFolder(), 'mine.db')
  const attempt = () => duringCopy(core, create, { path }, () => writeFileSync(path, 'mine'))
  expect(await refusalOf(attempt)).toMatchObject({ reason: 'file_exists' })
  expect(readFileSync(path, 'utf8')).toBe('mine')
})

test('a folder, a missing file and the store in use are each refused by name', async () => {
  await using core = await machine()
  mkdirSync(join(core.home, 'folder'))
  const reasons = []
  for (const name of ['folder', 'missing.db', STORE_FILE])
    reasons.push((await refusalOf(() => core.app.backups.inspect({ path: join(core.home, name) })))?.reason)
  expect(reasons).toEqual(['file_unreadable', 'file_unreadable', 'backup_is_store'])
})

test('a locked keychain is not taken for a lost key', async () => {
  await using scratch = await makeScratch()
  const keychain = { secret: null, isLocked: false }
  const askKeychain = async ({ method, args }) => {
    if (method === 'setPassword') keychain.secret = args[0]
    return keychain.isLocked ? { refusal: 'The prompt was dismissed' } : { answer: keychain.secret }
  }
  const app = await createApp({
    version: '0',
    home: scratch.home,
    env: { DBUS_SESSION_BUS_ADDRESS: 'unused' },
    askKeychain,
  })
  await app.models.create('default', modelAt(server, 'openai_responses'))
  const { path } = await app.backups.create()
  keychain.isLocked = true
  for (const attempt of [() => app.backups.resetMasterKey(), () => app.backups.restore({ path, without_keys: true })])
    await expect(attempt()).rejects.toMatchObject({ details: { reason: 'keychain_unavailable' } })
  expect(await app.models.list('default')).toMatchObject([{ key_status: 'set' }])
  await app.close()
})
