import { randomBytes, randomUUID } from 'node:crypto'
import { writeFileSync } from 'node:fs'
import { readFile } from 'node:fs/promises'
import { join } from 'node:path'
import type { Platform } from '#main/platform.ts'
import { createOnce } from '#main/store/create-once.ts'
import type { StoreInfo } from '#main/store/schema.ts'
import { claimMasterKey, readStoreInfo } from '#main/store/store-info.ts'
import type { Store } from '#main/store/store.ts'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'
import type { MasterKeySource } from '#shared/settings.ts'
import { decrypt, encrypt } from './cipher.ts'
import type { Keychain } from './keychain.ts'

export const KEY_FILE = 'master.key'

const KEY_BYTES = 32

interface Candidate {
  key: Buffer
  source: MasterKeySource
  entry: string | null
}

/** The store's master key. Its source is chosen once, and from then on a key that cannot be had is never replaced. */
export class MasterKey {
  readonly #store: Store
  readonly #keychain: Keychain
  readonly #fromEnvironment: string | undefined
  readonly #file: string
  #loading: Promise<Buffer> | undefined

  constructor(store: Store, platform: Platform, keychain: Keychain) {
    this.#store = store
    this.#keychain = keychain
    this.#fromEnvironment = platform.env.MODELBAY_MASTER_KEY
    this.#file = join(platform.home, KEY_FILE)
  }

  /** Sets the key up if the store has none yet. A failure is not remembered, so unlocking the keychain is enough. */
  async get(): Promise<Buffer> {
    // A restore or a reset, by any process, can give the store another key while this one runs.
    const remembered = await this.#loading
    const { store_id, master_key_check } = await this.#store.read(readStoreInfo)
    if (remembered && decrypt(remembered, master_key_check ?? '') !== store_id) this.#loading = undefined
    this.#loading ??= this.#load().catch((error: unknown) => {
      this.#loading = undefined
      throw error
    })
    return this.#loading
  }

  async #load(): Promise<Buffer> {
    const info = await this.#store.read(readStoreInfo)
    if (info.master_key_check === null) return this.#setUp(info.store_id)
    const key = await this.#readRecorded(info)
    if (decrypt(key, info.master_key_check) !== info.store_id) throw unavailable('master_key_wrong')
    return key
  }

  async #readRecorded({ master_key_source, master_key_entry }: StoreInfo): Promise<Buffer> {
    if (master_key_entry !== null) return this.#readKeychain(master_key_entry)
    return master_key_source === 'file' ? this.#readFile() : this.#readEnvironment()
  }

  /** No lock is held while a keychain takes its time. Each process prepares a key, and the store accepts the first. */
  async #setUp(storeId: string): Promise<Buffer> {
    const { key, source, entry } = await this.#prepare(storeId)
    const record = { master_key_source: source, master_key_entry: entry, master_key_check: encrypt(key, storeId) }
    if (await this.#store.write((db) => claimMasterKey(db, record))) return key
    // An entry that cannot be removed is litter, and protects nothing.
    if (entry !== null) await this.#keychain.remove(entry).catch(() => {})
    return this.#load()
  }

  async #prepare(storeId: string): Promise<Candidate> {
    if (this.#fromEnvironment) return { key: this.#readEnvironment(), source: 'environment', entry: null }
    const fresh = randomBytes(KEY_BYTES).toString('base64')
    // The suffix keeps a racing process, or a copy of this store, from writing over the entry.
    const entry = `${storeId}.${randomUUID().slice(0, 8)}`
    try {
      await this.#keychain.write(entry, fresh)
      return { key: await this.#readKeychain(entry), source: 'keychain', entry }
    } catch {
      // The store itself has said that there is no key yet, so nothing is lost by doing without the keychain.
      this.#createFile(fresh)
      return { key: await this.#readFile(), source: 'file', entry: null }
    }
  }

  #readEnvironment(): Buffer {
    if (!this.#fromEnvironment) throw unavailable('master_key_variable_unset')
    return decode(this.#fromEnvironment, 'master_key_variable_malformed')
  }

  async #readKeychain(entry: string): Promise<Buffer> {
    const text = await this.#keychain.read(entry).catch((cause: unknown) => {
      throw unavailable('keychain_unavailable', cause)
    })
    if (text === null) throw unavailable('keychain_entry_missing')
    return decode(text, 'master_key_wrong')
  }

  async #readFile(): Promise<Buffer> {
    const text = await readFile(this.#file, 'utf8').catch((cause: unknown) => {
      throw unavailable('master_key_file_unreadable', cause)
    })
    return decode(text, 'master_key_file_unreadable')
  }

  #createFile(text: string): void {
    try {
      createOnce(this.#file, (draftPath) => writeFileSync(draftPath, `${text}\n`, { flush: true }))
    } catch (cause) {
      throw new ModelbayError('STORE_WRITE_FAILED', {}, { cause })
    }
  }
}

/** Node's decoder skips what is not base64, so a passphrase could pass for a key without the pattern. */
function decode(text: string, otherwise: ErrorReason): Buffer {
  if (!/^[\w+/-]{43}=?$/.test(text.trim())) throw unavailable(otherwise)
  return Buffer.from(text.trim(), 'base64')
}

function unavailable(reason: ErrorReason, cause?: unknown): ModelbayError {
  return new ModelbayError('MODEL_KEY_UNAVAILABLE', { reason }, { cause })
}
