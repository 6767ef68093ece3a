import { X509Certificate } from 'node:crypto'
import { readFile, stat } from 'node:fs/promises'
import { isAbsolute } from 'node:path'
import { invalidInput } from '#shared/errors.ts'

const MAX_BYTES = 1024 * 1024
const PEM_BLOCK = /-----BEGIN CERTIFICATE-----[^-]*(-----END CERTIFICATE-----)?/g

/** The certificates of a PEM or DER file, as PEM. Anything else in it, such as a private key, is left behind. */
export async function readCaFile(path: string): Promise<string[]> {
  const file = isAbsolute(path) && (await stat(path).catch(() => undefined))
  const bytes = file && file.isFile() && file.size <= MAX_BYTES && (await readFile(path).catch(() => undefined))
  if (!bytes) throw invalidInput('ca_file', 'ca_file_unreadable')
  try {
    return (bytes.toString().match(PEM_BLOCK) ?? [bytes]).map((encoded) => new X509Certificate(encoded).toString())
  } catch {
    throw invalidInput('ca_file', 'ca_file_invalid')
  }
}
