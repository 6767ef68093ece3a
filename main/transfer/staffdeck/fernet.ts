import { createDecipheriv, createHash, createHmac, timingSafeEqual } from 'node:crypto'

const VERSION = 0x80
/** After the version and the time of writing. */
const IV_START = 9
const BLOCK = 16
const SIGNATURE = 32

/** The text in a Fernet token whose key is the SHA-256 of `secret`, or undefined where it does not open. */
export function openFernet(secret: string, token: string): string | undefined {
  const bytes = Buffer.from(token, 'base64url')
  if (bytes[0] !== VERSION || bytes.length < IV_START + 2 * BLOCK + SIGNATURE) return undefined
  const key = createHash('sha256').update(secret).digest()
  const signed = bytes.subarray(0, -SIGNATURE)
  const signature = createHmac('sha256', key.subarray(0, BLOCK)).update(signed).digest()
  if (!timingSafeEqual(signature, bytes.subarray(-SIGNATURE))) return undefined
  try {
    const cipher = createDecipheriv('aes-128-cbc', key.subarray(BLOCK), signed.subarray(IV_START, IV_START + BLOCK))
    return Buffer.concat([cipher.update(signed.subarray(IV_START + BLOCK)), cipher.final()]).toString()
  } catch {
    return undefined
  }
}
