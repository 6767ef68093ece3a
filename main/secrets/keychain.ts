import type { AsyncEntry } from '@napi-rs/keyring'

const SERVICE = 'Modelbay'

/** Long enough to type a password into the system's unlock prompt. */
const ANSWER_WITHIN_MS = 20_000

/** Each method rejects where the keychain is locked, absent or silent. Only a missing entry reads as null. */
export interface Keychain {
  read(account: string): Promise<string | null>
  write(account: string, secret: string): Promise<void>
  remove(account: string): Promise<unknown>
}

export function systemKeychain(answerWithinMs = ANSWER_WITHIN_MS): Keychain {
  async function ask<Answer>(account: string, question: (entry: AsyncEntry) => Promise<Answer>): Promise<Answer> {
    const { AsyncEntry } = await import('@napi-rs/keyring')
    // The library's other store on Linux, the kernel's keyring, forgets its entries at reboot.
    const entry = new AsyncEntry(SERVICE, account, { linux: { store: 'secret-service' } })
    const silence = Promise.withResolvers<never>()
    const timer = setTimeout(() => silence.reject(new Error('The keychain did not answer')), answerWithinMs)
    return Promise.race([question(entry), silence.promise]).finally(() => clearTimeout(timer))
  }

  return {
    read: (account) => ask(account, (entry) => entry.getPassword()),
    write: (account, secret) => ask(account, (entry) => entry.setPassword(secret)),
    remove: (account) => ask(account, (entry) => entry.deleteCredential()),
  }
}
