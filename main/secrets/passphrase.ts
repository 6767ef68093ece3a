import { randomBytes, scrypt, type ScryptOptions } from 'node:crypto'
import { promisify } from 'node:util'
import { decrypt, encrypt } from './cipher.ts'

/** Part of the backup format: 128 MiB and about a third of a second for each guess. */
const COST: ScryptOptions = { N: 2 ** 17, r: 8, p: 1, maxmem: 2 ** 28 }

function derive(passphrase: string, salt: string): Promise<Buffer> {
  return promisify<string, string, number, ScryptOptions, Buffer>(scrypt)(passphrase.normalize('NFKC'), salt, 32, COST)
}

export async function wrapKey(key: Buffer, passphrase: string): Promise<string> {
  const salt = randomBytes(16).toString('base64')
  return `${salt}.${encrypt(await derive(passphrase, salt), key.toString('base64'))}`
}

/** Undefined where the passphrase is wrong. */
export async function unwrapKey(wrapped: string, passphrase: string): Promise<Buffer | undefined> {
  const [salt = '', sealed = ''] = wrapped.split('.')
  const key = decrypt(await derive(passphrase, salt), sealed)
  return key === undefined ? undefined : Buffer.from(key, 'base64')
}
