// Some clients require reasoning to be signed, so they get a signature of ours. It is valid Base64, and is never sent
// to a vendor.
const MARK = 'modelbay:'
const ENCODED_MARK = Buffer.from(MARK).toString('base64')

/** `note` is encoded in the signature, such as a call's id for a client that has no field for one. */
export function ownSignature(note = ''): string {
  return Buffer.from(MARK + note).toString('base64')
}

/** The note in one of our signatures, or undefined for anyone else's. */
export function noteInSignature(signature: string): string | undefined {
  return signature.startsWith(ENCODED_MARK) ? Buffer.from(signature, 'base64').toString().slice(MARK.length) : undefined
}
