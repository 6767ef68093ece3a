// The store and the services directly on it, for tests that need no endpoint.
import { mkdtempSync, rmSync } from 'node:fs'
import { tmpdir } from 'node:os'
import { join } from 'node:path'
import Sqlite from 'better-sqlite3'
import { onTestFinished } from 'vitest'
import { Changes } from '#main/events/changes.ts'
import { openLog } from '#main/log/logger.ts'
import { Models } from '#main/models/models.ts'
import { Resolver } from '#main/models/resolver.ts'
import type { Platform } from '#main/platform.ts'
import type { Keychain } from '#main/secrets/keychain.ts'
import { Vault } from '#main/secrets/vault.ts'
import { callLogOf, connectToCallLog } from '#main/store/call-log/file.ts'
import { openStore, STORE_FILE } from '#main/store/store.ts'
import { Attempts } from '#main/verification/attempts.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { NewModel } from '#shared/models.ts'

export const KEY = 'invented-key-0123456789abcd'
export const MASTER_KEY = Buffer.alloc(32, 1).toString('base64')
export const PASSED = { capabilities: [], error_code: null }

export const NEW_MODEL: NewModel = {
  name: 'a',
  api_protocol: 'openai_chat_completions',
  base_url: 'https://models.example/v1',
  model: 'm',
  keys: [KEY],
}

export function scratchFolder() {
  const folder = mkdtempSync(join(tmpdir(), 'modelbay-'))
  onTestFinished(() => rmSync(folder, { recursive: true, force: true }))
  return folder
}

/** A connection that goes around the product, as another program would. */
export function rawStore(home: string) {
  const sqlite = new Sqlite(join(home, STORE_FILE))
  onTestFinished(() => void sqlite.close())
  return sqlite
}

export function rawCallLog(home: string) {
  const sqlite = connectToCallLog(callLogOf(join(home, STORE_FILE))!)
  onTestFinished(() => void sqlite.close())
  return sqlite
}

export async function scratchStore(options: { home?: string; env?: Platform['env']; keychain?: Keychain } = {}) {
  const { home = scratchFolder(), env = { MODELBAY_MASTER_KEY: MASTER_KEY }, keychain } = options
  const log = openLog(home)
  const store = await openStore(home, log)
  await log.flush()
  onTestFinished(() => store.close())
  const changes = new Changes()
  const vault = new Vault(store, { version: '0', home, env }, keychain)
  const models = new Models(store, vault, changes)
  const attempts = new Attempts(store, changes)
  const add = (fields: object = {}) => models.create('default', { ...NEW_MODEL, ...fields })
  const pass = async (name: string, activate = false) =>
    attempts.finish(await attempts.begin('default', { name }, { activate }), PASSED)
  return { home, store, changes, vault, models, attempts, resolver: new Resolver(store), add, pass }
}

/** The error as a host would print it, or undefined where the work succeeds. */
export async function refusalOf(work: () => unknown) {
  try {
    await work()
    return undefined
  } catch (error) {
    if (error instanceof ModelbayError) return error.toJSON()
    throw error
  }
}
