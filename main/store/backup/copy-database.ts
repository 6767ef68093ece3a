import { createReadStream, createWriteStream, existsSync } from 'node:fs'
import { realpath } from 'node:fs/promises'
import { pipeline } from 'node:stream/promises'

export const CHUNK_BYTES = 2 ** 20

/** A private copy of a SQLite file, with its journal: one that is or was in use keeps its latest changes there. */
export async function copyDatabase(path: string, copy: string, signal?: AbortSignal): Promise<void> {
  const source = await realpath(path)
  for (const suffix of ['', '-wal', '-journal']) {
    if (existsSync(source + suffix)) await copyPrivately(source + suffix, copy + suffix, signal)
  }
}

export function copyPrivately(path: string, copy: string, signal?: AbortSignal): Promise<void> {
  return pipeline(createReadStream(path, { highWaterMark: CHUNK_BYTES }), createWriteStream(copy, { mode: 0o600 }), {
    signal,
  })
}
