import { createReadStream } from 'node:fs'
import { buffer } from 'node:stream/consumers'
import { ModelbayError } from '#shared/errors.ts'

/** Up to one byte more than `limit`, so that a huge file is known to be too large without being held. */
export function readStart(path: string, limit: number, field: string): Promise<Buffer> {
  return buffer(createReadStream(path, { end: limit })).catch((cause: unknown) => {
    throw new ModelbayError('INPUT_INVALID', { field, reason: 'file_unreadable' }, { cause })
  })
}

export const MAX_TEXT_MIB = 10
export const MAX_TEXT_BYTES = MAX_TEXT_MIB * 2 ** 20

export async function readTextFile(path: string, field: string): Promise<string> {
  return textOf(await readStart(path, MAX_TEXT_BYTES, field), field)
}

export function textOf(bytes: Buffer, field: string): string {
  if (bytes.length > MAX_TEXT_BYTES)
    throw new ModelbayError('INPUT_INVALID', { field, reason: 'file_too_large', params: { max: MAX_TEXT_MIB } })
  try {
    return new TextDecoder('utf-8', { fatal: true }).decode(bytes)
  } catch (cause) {
    throw new ModelbayError('INPUT_INVALID', { field, reason: 'file_not_utf8' }, { cause })
  }
}
