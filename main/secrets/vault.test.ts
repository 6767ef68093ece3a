import { readFileSync, rmSync, statSync, existsSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { KEY, MASTER_KEY, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import { KEY_FILE } from './master-key.ts'
import { Vault } from './vault.ts'

const CREDENTIALS = { keys: [KEY], headers: { 'x-team': 'blue' } }

function memoryKeychain() {
  const entries = new Map<string, string>()
  const state = { locked: false }
  const unlocked = () => (state.locked ? Promise.reject(new Error('Locked')) : Promise.resolve(entries))
  return {
    entries,
    state,
    read: async (account: string) => (await unlocked()).get(account) ?? null,
    write: async (account: string, secret: string) => void (await unlocked()).set(account, secret),
    remove: async (account: string) => void (await unlocked()).delete(account),
  }
}

/** `start` gives the vault of a new process on the same store. */
async function setUp() {
  const { home, store } = await scratchStore()
  const keychain = memoryKeychain()
  const start = (MODELBAY_MASTER_KEY?: string) =>
    new Vault(store, { version: '0', home, env: { MODELBAY_MASTER_KEY } }, keychain)
  return { keyFile: join(home, KEY_FILE), keychain, start }
}

test('the variable comes first, and what it seals differs each time and opens in another process', async () => {
  const { start, keychain } = await setUp()
  const vault = start(MASTER_KEY)
  const sealed = await vault.seal(CREDENTIALS)
  expect(await vault.seal(CREDENTIALS)).not.toBe(sealed)
  expect(await start(MASTER_KEY).open(sealed)).toEqual(CREDENTIALS)
  expect([await vault.describe(), keychain.entries.size]).toEqual([{ source: 'environment', available: true }, 0])
})

test.each([
  [Buffer.alloc(32, 2).toString('base64'), 'master_key_wrong'],
  [Buffer.alloc(16, 1).toString('base64'), 'master_key_variable_malformed'],
  ['correct horse battery staple', 'master_key_variable_malformed'],
  [undefined, 'master_key_variable_unset'],
])('with the variable set to %s nothing is opened or sealed', async (value, reason) => {
  const { start } = await setUp()
  const sealed = await start(MASTER_KEY).seal(CREDENTIALS)
  const vault = start(value)
  expect(await refusalOf(() => vault.open(sealed))).toMatchObject({ code: 'MODEL_KEY_UNAVAILABLE', reason })
  expect(await refusalOf(() => vault.seal(CREDENTIALS))).toMatchObject({ code: 'MODEL_KEY_UNAVAILABLE', reason })
  expect(await vault.describe()).toEqual({ source: 'environment', available: false })
  expect(await start(MASTER_KEY).open(sealed)).toEqual(CREDENTIALS)
})

test('a locked keychain is waited for, and a lost entry is never made again', async () => {
  const { start, keychain, keyFile } = await setUp()
  const sealed = await start().seal(CREDENTIALS)
  const vault = start()
  keychain.state.locked = true
  expect(await refusalOf(() => vault.seal(CREDENTIALS))).toMatchObject({ reason: 'keychain_unavailable' })
  keychain.state.locked = false
  expect(await vault.open(sealed)).toEqual(CREDENTIALS)

  keychain.entries.clear()
  expect(await refusalOf(() => start().seal(CREDENTIALS))).toMatchObject({ reason: 'keychain_entry_missing' })
  expect([keychain.entries.size, existsSync(keyFile)]).toEqual([0, false])
})

test('two processes that set up the keychain at once end with the same key and one entry', async () => {
  const { start, keychain } = await setUp()
  const sealed = await Promise.all([start().seal(CREDENTIALS), start().seal(CREDENTIALS)])
  expect(await Promise.all(sealed.map((value) => start().open(value)))).toEqual([CREDENTIALS, CREDENTIALS])
  expect(keychain.entries.size).toBe(1)
})

test('without a keychain a private file is used, kept to, and never made again', async () => {
  const { start, keychain, keyFile } = await setUp()
  keychain.state.locked = true
  const sealed = await start().seal(CREDENTIALS)
  expect(statSync(keyFile).mode & 0o777).toBe(process.platform === 'win32' ? 0o666 : 0o600)
  expect(Buffer.from(readFileSync(keyFile, 'utf8'), 'base64')).toHaveLength(32)

  keychain.state.locked = false
  expect(await start(MASTER_KEY).open(sealed)).toEqual(CREDENTIALS)
  expect(await start().describe()).toEqual({ source: 'file', available: true })

  rmSync(keyFile)
  expect(await refusalOf(() => start().seal(CREDENTIALS))).toMatchObject({ reason: 'master_key_file_unreadable' })
  expect(existsSync(keyFile)).toBe(false)
})

test('an altered value does not open', async () => {
  const vault = (await setUp()).start(MASTER_KEY)
  const bytes = Buffer.from((await vault.seal(CREDENTIALS)) ?? '', 'base64')
  bytes.writeUInt8(bytes.readUInt8(20) ^ 1, 20)
  for (const altered of [bytes.toString('base64'), '', 'AAAA']) {
    expect(await refusalOf(() => vault.open(altered))).toMatchObject({ reason: 'credentials_damaged' })
  }
})

test('having no credentials needs no master key', async () => {
  const vault = (await setUp()).start()
  expect(await vault.open(await vault.seal({ keys: [], headers: {} }))).toEqual({ keys: [], headers: {} })
  expect((await vault.describe()).source).toBeNull()
})
