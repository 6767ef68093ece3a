import { existsSync, readFileSync, rmSync, statSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { describe, expect, test, vi } from 'vitest'
import { KEY, MASTER_KEY, rawStore, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import type { KeychainRequest } from '#main/platform.ts'
import { KeyFile } from './key-file.ts'
import { KEY_FILE } from './master-key.ts'
import { Vault } from './vault.ts'

const CREDENTIALS = { keys: [KEY], headers: { 'x-team': 'blue' } }
const REFUSALS = {
  locked: 'Secret Service: unlock prompt was dismissed',
  absent: 'The name org.freedesktop.secrets was not provided by any .service files',
}

/** Answers as the library does. A forgetful one accepts an entry and keeps nothing. */
function memoryKeychain() {
  const entries = new Map<string, string>()
  const keychain = {
    entries,
    state: 'working' as 'working' | 'forgetful' | 'unloadable' | keyof typeof REFUSALS,
    ask: vi.fn(async ({ entry: [, account], method, args }: KeychainRequest) => {
      const { state } = keychain
      if (state === 'unloadable') throw new Error('The helper ended')
      if (state === 'locked' || state === 'absent') return { refusal: REFUSALS[state] }
      if (method === 'setPassword' && state === 'working') entries.set(account, args[0]!)
      if (method === 'deleteCredential') entries.delete(account)
      return { answer: entries.get(account) ?? null }
    }),
  }
  return keychain
}

/** `start` gives the vault of a new process on the same store. */
async function setUp() {
  const { home, store } = await scratchStore()
  const keychain = memoryKeychain()
  const start = (MODELBAY_MASTER_KEY?: string, DBUS_SESSION_BUS_ADDRESS = 'unix:path=unused') =>
    new Vault(store, {
      version: '0',
      home,
      env: { MODELBAY_MASTER_KEY, DBUS_SESSION_BUS_ADDRESS },
      askKeychain: keychain.ask,
    })
  return { home, store, keyFile: join(home, KEY_FILE), keychain, start }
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
  keychain.state = 'locked'
  expect(await refusalOf(() => vault.seal(CREDENTIALS))).toMatchObject({ reason: 'keychain_unavailable' })
  keychain.state = 'working'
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

test.each([
  ['locked', 'keychain_unavailable'],
  ['forgetful', 'keychain_unavailable'],
  ['unloadable', 'keychain_module_failed'],
] as const)('a keychain that is %s at the first save is an error, and never leads to a file', async (state, reason) => {
  const { start, keychain, keyFile } = await setUp()
  const vault = start()
  keychain.state = state
  expect(await refusalOf(() => vault.seal(CREDENTIALS))).toMatchObject({ code: 'MODEL_KEY_UNAVAILABLE', reason })
  keychain.state = 'working'
  await vault.seal(CREDENTIALS)
  expect([(await vault.describe()).source, existsSync(keyFile)]).toEqual(['keychain', false])
})

test('the variable stands in for a keychain that a session cannot reach', async () => {
  const { start, keychain } = await setUp()
  const sealed = await start().seal(CREDENTIALS)
  keychain.state = 'absent'
  expect(await refusalOf(() => start(MASTER_KEY).open(sealed))).toMatchObject({ reason: 'keychain_absent' })
  expect(await start(...keychain.entries.values()).open(sealed)).toEqual(CREDENTIALS)
})

describe('a key in a file', () => {
  async function setUpFile() {
    const made = await setUp()
    made.keychain.state = 'absent'
    const sealed = await made.start().seal(CREDENTIALS)
    made.keychain.ask.mockClear()
    made.keychain.state = 'working'
    return { ...made, sealed }
  }

  test('is private, is not replaced by the variable, and is never made again', async () => {
    const { start, keyFile, sealed } = await setUpFile()
    expect(statSync(keyFile).mode & 0o777).toBe(process.platform === 'win32' ? 0o666 : 0o600)
    expect(Buffer.from(readFileSync(keyFile, 'utf8'), 'base64')).toHaveLength(32)
    expect(await start(MASTER_KEY).open(sealed)).toEqual(CREDENTIALS)
    expect(await start(MASTER_KEY).describe()).toEqual({ source: 'file', available: true })

    rmSync(keyFile)
    expect(await refusalOf(() => start().seal(CREDENTIALS))).toMatchObject({ reason: 'master_key_file_unreadable' })
    expect(existsSync(keyFile)).toBe(false)
  })

  test('moves into a keychain that works, even when several processes try at once', async () => {
    const { start, keychain, keyFile, sealed } = await setUpFile()
    const described = await Promise.all([start().describe(), start().describe(), start().describe()])
    for (const storage of described) expect(storage).toEqual({ source: 'keychain', available: true })
    expect([keychain.entries.size, existsSync(keyFile)]).toEqual([1, false])
    expect(await start().open(sealed)).toEqual(CREDENTIALS)
  })

  test.each(['absent', 'locked', 'forgetful', 'unloadable'] as const)(
    'keeps serving while the keychain is %s, which is asked again only after an hour',
    async (state) => {
      const { home, start, keychain, sealed } = await setUpFile()
      keychain.state = state
      expect(await start().open(sealed)).toEqual(CREDENTIALS)
      keychain.state = 'working'
      keychain.ask.mockClear()
      expect(await start().describe()).toEqual({ source: 'file', available: true })
      expect(keychain.ask).not.toHaveBeenCalled()

      const earlier = new Date(Date.now() - 61 * 60_000)
      utimesSync(join(home, 'keychain-tried'), earlier, earlier)
      expect(await start().describe()).toEqual({ source: 'keychain', available: true })
    },
  )

  test.runIf(process.platform === 'linux')('starts no process where there is no session bus', async () => {
    const { start, keychain, sealed } = await setUpFile()
    expect(await start(undefined, '').open(sealed)).toEqual(CREDENTIALS)
    expect(keychain.ask).not.toHaveBeenCalled()
  })

  test.each(['the store is told', 'the file is removed'])('survives a crash before %s', async (step) => {
    const { start, store, keychain, keyFile, sealed } = await setUpFile()
    await new Promise<void>((crashed) => {
      const stopForGood = () => new Promise<never>(() => crashed())
      if (step === 'the store is told') vi.spyOn(store, 'write').mockImplementationOnce(stopForGood)
      else vi.spyOn(KeyFile.prototype, 'replaceWithEntry').mockImplementationOnce(stopForGood)
      void start().open(sealed)
    })
    expect(await start().open(sealed)).toEqual(CREDENTIALS)
    expect([keychain.entries.size, existsSync(keyFile)]).toEqual([1, false])
  })

  test('that is not the store’s stays where it is, and never replaces the entry', async () => {
    const { start, keyFile, sealed } = await setUpFile()
    await start().open(sealed)
    writeFileSync(keyFile, MASTER_KEY)
    expect(await start().open(sealed)).toEqual(CREDENTIALS)
    expect(readFileSync(keyFile, 'utf8')).toBe(MASTER_KEY)
  })

  test('is found after its move by an earlier store that shared the file', async () => {
    const { home, start, keychain, keyFile, sealed } = await setUpFile()
    const sqlite = rawStore(home)
    const earlier = sqlite.prepare('SELECT * FROM store_info').get()
    const become = sqlite.prepare(`UPDATE store_info SET store_id = :store_id, master_key_entry = NULL,
      master_key_source = :master_key_source, master_key_check = :master_key_check`)
    become.run({ store_id: 'later', master_key_source: null, master_key_check: null })
    keychain.state = 'absent'
    await start(undefined, '').seal(CREDENTIALS)
    keychain.state = 'working'
    rmSync(join(home, 'keychain-tried'), { force: true })
    await start().describe()
    expect(existsSync(keyFile)).toBe(false)

    become.run(earlier)
    keychain.state = 'locked'
    expect(await refusalOf(() => start().open(sealed))).toMatchObject({ reason: 'keychain_unavailable' })
    keychain.state = 'working'
    expect(await start().open(sealed)).toEqual(CREDENTIALS)
    expect(await start().describe()).toEqual({ source: 'keychain', available: true })
  })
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
