import type { Platform } from '#main/platform.ts'
import { readStoreInfo } from '#main/store/store-info.ts'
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

  async describe(): Promise<KeyStorage> {
    const { master_key_source: source } = await this.#store.read(readStoreInfo)
    if (source === null) return { source, available: true }
    return { source, available: await this.#masterKey.get().then(Boolean, () => false) }
  }

  async sealText(text: string): Promise<string> {
    return encrypt(await this.#masterKey.get(), text)
  }

  async openText(sealed: string): Promise<string> {
    const text = decrypt(await this.#masterKey.get(), sealed)
    if (text === undefined) throw new ModelbayError('MODEL_KEY_UNAVAILABLE', { reason: 'credentials_damaged' })
    return text
  }
}
