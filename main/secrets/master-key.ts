import { createHash, randomBytes, randomUUID } from 'node:crypto'
import type { Platform } from '#main/platform.ts'
import type { StoreInfo } from '#main/store/schema.ts'
import { claimMasterKey, readStoreInfo, recordKeychainEntry } from '#main/store/tables/store-info.ts'
import type { Store } from '#main/store/store.ts'
import type { ErrorReason } from '#shared/errors.ts'
import type { MasterKeySource } from '#shared/settings.ts'
import { decrypt, encrypt } from './cipher.ts'
import { KeyFile } from './key-file.ts'
import { isKeychainAbsent, isKeychainLocked, type Keychain, keyUnavailable, mayHaveKeychain } from './keychain.ts'

export { KEY_FILE } from './key-file.ts'

const KEY_BYTES = 32
/** A short limit for moving the key into the keychain, since the file works meanwhile. */
const MOVE_WAIT_MS = 3000

/** The record of a store that has a master key. */
type KeyedInfo = StoreInfo & { master_key_check: string }

interface Candidate {
  key: Buffer
  source: MasterKeySource
  entry: string | null
}

/** The store's master key. A key that cannot be had is never replaced. */
export class MasterKey {
  readonly #store: Store
  readonly #keychain: Keychain
  readonly #env: Platform['env']
  readonly #file: KeyFile
  #loading: Promise<Buffer> | undefined

  constructor(store: Store, platform: Platform, keychain: Keychain) {
    this.#store = store
    this.#keychain = keychain
    this.#env = platform.env
    this.#file = new KeyFile(platform.home)
  }

  /** Sets the key up if the store has none yet. A failure is not remembered, so unlocking the keychain is enough. */
  async get(): Promise<Buffer> {
    // A restore or a reset, by any process, can give the store another key while this one runs.
    const remembered = await this.#loading
    const info = await this.#store.read(readStoreInfo)
    if (remembered && !isKeyOf(info, remembered)) this.#loading = undefined
    this.#loading ??= this.#load().catch((error: unknown) => {
      this.#loading = undefined
      throw error
    })
    return this.#loading
  }

  /** Rejects where the keychain is locked, since nobody can tell until it is unlocked. */
  async isLost(): Promise<boolean> {
    try {
      await this.get()
      return false
    } catch (error) {
      if (isKeychainLocked(error)) throw error
      return true
    }
  }

  /**
   * Moves a key that is in the file into the keychain, if one works now. The file goes last and every step can be
   * repeated, so a crash or a second process loses nothing. It never rejects: after a failure the file still serves.
   */
  async moveToKeychain(): Promise<void> {
    if (this.#env.MODELBAY_MASTER_KEY || !mayHaveKeychain(this.#env)) return
    const text = await this.#file.read()
    if (text === null || !(await this.#file.isMoveDue())) return
    try {
      const info = await this.#store.read(readStoreInfo)
      if (!hasKey(info) || !keyFor(info, text)) return
      const entry = movedEntryOf(info)
      await this.#writeKeychain(entry, text.trim(), MOVE_WAIT_MS)
      if (await this.#recordEntry(info, entry)) await this.#file.replaceWithEntry(entry)
    } catch {
      await this.#file.postponeMove()
    }
  }

  async #load(): Promise<Buffer> {
    const info = await this.#store.read(readStoreInfo)
    if (!hasKey(info)) return this.#setUp(info.store_id)
    // The variable serves whatever the source is, for a job that cannot reach the keychain.
    const key = keyFor(info, this.#env.MODELBAY_MASTER_KEY) ?? (await this.#readRecorded(info))
    if (!isKeyOf(info, key)) throw keyUnavailable('master_key_wrong')
    return key
  }

  async #readRecorded(info: KeyedInfo): Promise<Buffer> {
    if (info.master_key_entry !== null) return this.#readKeychain(info.master_key_entry)
    if (info.master_key_source === 'environment') return this.#readEnvironment()
    const text = await this.#file.read()
    return keyFor(info, text) ?? (await this.#findMoved(info)) ?? decode(text, 'master_key_file_unreadable')
  }

  /** For a backup from before the key was moved, or a process that read the store just before another moved it. */
  async #findMoved(info: KeyedInfo): Promise<Buffer | undefined> {
    const noted = await this.#file.replacementEntries()
    // In another data folder there is no note, but the entry's name follows from the store.
    const entries = new Set(mayHaveKeychain(this.#env) ? [movedEntryOf(info), ...noted] : noted)
    for (const entry of entries) {
      const text = await this.#keychain.read(entry).catch((error: unknown) => {
        // With no sign of a move, the fault to report is the file's.
        if (noted.length > 0) throw error
        return null
      })
      const key = keyFor(info, text)
      if (!key) continue
      await this.#recordEntry(info, entry)
      return key
    }
    return undefined
  }

  #recordEntry({ master_key_check }: KeyedInfo, entry: string): Promise<boolean> {
    return this.#store.write((db) => recordKeychainEntry(db, master_key_check, entry))
  }

  /** No lock is held while a keychain takes its time. Each process prepares a key, and the store accepts the first. */
  async #setUp(storeId: string): Promise<Buffer> {
    const { key, source, entry } = await this.#prepare(storeId)
    const record = { master_key_source: source, master_key_entry: entry, master_key_check: encrypt(key, storeId) }
    if (await this.#store.write((db) => claimMasterKey(db, record))) return key
    // An entry that cannot be removed is harmless, since nothing is encrypted with it.
    if (entry !== null) await this.#keychain.remove(entry).catch(() => {})
    return this.#load()
  }

  async #prepare(storeId: string): Promise<Candidate> {
    if (this.#env.MODELBAY_MASTER_KEY) return { key: this.#readEnvironment(), source: 'environment', entry: null }
    const fresh = randomBytes(KEY_BYTES).toString('base64')
    if (mayHaveKeychain(this.#env)) {
      // The suffix keeps a racing process, or a copy of this store, from writing over the entry.
      const entry = `${storeId}.${randomUUID().slice(0, 8)}`
      try {
        await this.#writeKeychain(entry, fresh)
        return { key: Buffer.from(fresh, 'base64'), source: 'keychain', entry }
      } catch (error) {
        if (!isKeychainAbsent(error)) throw error
      }
    }
    this.#file.create(fresh)
    return { key: decode(await this.#file.read(), 'master_key_file_unreadable'), source: 'file', entry: null }
  }

  #readEnvironment(): Buffer {
    if (!this.#env.MODELBAY_MASTER_KEY) throw keyUnavailable('master_key_variable_unset')
    return decode(this.#env.MODELBAY_MASTER_KEY, 'master_key_variable_malformed')
  }

  async #readKeychain(entry: string): Promise<Buffer> {
    const text = await this.#keychain.read(entry)
    if (text === null) throw keyUnavailable('keychain_entry_missing')
    return decode(text, 'master_key_wrong')
  }

  /** Reads the entry back, since it is about to be the only copy. */
  async #writeKeychain(entry: string, text: string, waitMs?: number): Promise<void> {
    await this.#keychain.write(entry, text, waitMs)
    if ((await this.#keychain.read(entry, waitMs)) !== text) throw keyUnavailable('keychain_unavailable')
  }
}

function hasKey(info: StoreInfo): info is KeyedInfo {
  return info.master_key_check !== null
}

function isKeyOf({ store_id, master_key_check }: StoreInfo, key: Buffer): boolean {
  return decrypt(key, master_key_check ?? '') === store_id
}

/** The key in `text`, if it is this store's. */
function keyFor(info: KeyedInfo, text: string | null | undefined): Buffer | undefined {
  const key = Buffer.from(text ?? '', 'base64')
  return isKeyOf(info, key) ? key : undefined
}

/** The same for every process and every backup that has this key, and different for any other key. */
function movedEntryOf({ store_id, master_key_check }: KeyedInfo): string {
  return `${store_id}.${createHash('sha256').update(master_key_check).digest('hex').slice(0, 16)}`
}

/** Node's decoder skips what is not base64, so a passphrase could pass for a key without the pattern. */
function decode(text: string | null, otherwise: ErrorReason): Buffer {
  if (text === null || !/^[\w+/-]{43}=?$/.test(text.trim())) throw keyUnavailable(otherwise)
  return Buffer.from(text.trim(), 'base64')
}
