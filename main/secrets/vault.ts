import { createHmac } from 'node:crypto'
import type { Platform } from '#main/platform.ts'
import { readStoreInfo } from '#main/store/tables/store-info.ts'
import type { Store } from '#main/store/store.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { KeyStorage } from '#shared/settings.ts'
import { decrypt, encrypt } from './cipher.ts'
import { type Keychain, keychainOf } from './keychain.ts'
import { MasterKey } from './master-key.ts'

export interface Credentials {
  keys: string[]
  /** Names are in lower case. */
  headers: Record<string, string>
}

/** Encrypts and decrypts credentials. A model without any never needs the master key. */
export class Vault {
  readonly #store: Store
  readonly #masterKey: MasterKey
  #moving: Promise<void> | undefined
  #isUnlocked = false

  constructor(store: Store, platform: Platform, keychain: Keychain = keychainOf(platform)) {
    this.#store = store
    this.#masterKey = new MasterKey(store, platform, keychain)
  }

  async seal({ keys, headers }: Credentials): Promise<string | null> {
    if (keys.length === 0 && Object.keys(headers).length === 0) return null
    return this.sealText(JSON.stringify({ keys, headers }))
  }

  async open(sealed: string | null): Promise<Credentials> {
    if (sealed === null) return { keys: [], headers: {} }
    return JSON.parse(await this.openText(sealed)) as Credentials
  }

  /** This process has had the master key, so using it again asks no keychain. */
  get isUnlocked(): boolean {
    return this.#isUnlocked
  }

  async isInKeychain(): Promise<boolean> {
    return (await this.#store.read(readStoreInfo)).master_key_source === 'keychain'
  }

  async describe(): Promise<KeyStorage> {
    const readSource = async (): Promise<KeyStorage['source']> =>
      (await this.#store.read(readStoreInfo)).master_key_source
    const available = (await readSource()) === null || (await this.#key().then(Boolean, () => false))
    // Read again, since using the key may have moved it.
    return { source: await readSource(), available }
  }

  async sealText(text: string): Promise<string> {
    return encrypt(await this.#key(), text)
  }

  async openText(sealed: string): Promise<string> {
    const text = decrypt(await this.#key(), sealed)
    if (text === undefined) throw new ModelbayError('MODEL_KEY_UNAVAILABLE', { reason: 'credentials_damaged' })
    return text
  }

  /** A key for one purpose alone, for work that encrypts on another thread. */
  async keyFor(purpose: string): Promise<Buffer> {
    return createHmac('sha256', await this.#key())
      .update(purpose)
      .digest()
  }

  /** The first use in each process also moves a key that is in a file into the keychain. */
  async #key(): Promise<Buffer> {
    await (this.#moving ??= this.#masterKey.moveToKeychain())
    const key = await this.#masterKey.get()
    this.#isUnlocked = true
    return key
  }
}
