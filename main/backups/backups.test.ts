import { copyFileSync, readdirSync, readFileSync, renameSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { afterAll, expect, test } from 'vitest'
import { GREETING, PROTOCOL_IDS, startContractServer, TEST_KEY } from '#e2e/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { createApp } from '#main/app.ts'
import { backUpOnce } from '#main/store/backup-folder.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import { textOf, userMessage } from '#shared/neutral.ts'

const PASSPHRASE = 'a harbour at dawn'
const server = await startContractServer()
afterAll(() => server.close())

async function machine(name = 'work') {
  const core = await openTestApp()
  await core.addInService(modelAt(server, PROTOCOL_IDS[0], { name }))
  return core
}

const names = async ({ app }) => (await app.models.list('default')).map(({ name }) => name)
const ask = async (app) =>
  textOf((await app.client.generateText({ workspace: 'default' }, { messages: [userMessage('Hi')] })).content)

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
  for (const secret of [TEST_KEY, PASSPHRASE, from.env.MODELBAY_MASTER_KEY])
    expect(readFileSync(path).includes(secret)).toBe(false)
  if (process.platform !== 'win32') expect(statSync(path).mode & 0o777).toBe(0o600)

  expect(await to.app.backups.inspect(path)).toMatchObject({ models: 1, keys: 'passphrase', replaces: { models: 1 } })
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
    [altered(whole, "INSERT INTO app_data_migrations VALUES (999, 'future', '')"), 'backup_too_new'],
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
  const stopping = new AbortController()
  core.app.changes.subscribe(({ topic }) => topic === 'backups' && stopping.abort())
  await expect(core.app.backups.create({}, stopping.signal)).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
  expect(readdirSync(join(core.home, 'backups'))).toEqual([])
})
