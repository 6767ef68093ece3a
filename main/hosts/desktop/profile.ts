import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { app as electron } from 'electron'
import { ModelbayError } from '#shared/errors.ts'

/** Keeps Chromium's files, and with them the instance lock, in the data folder. Must run before Electron is ready. */
export function keepProfileIn(home: string, name: string): void {
  const folder = join(home, name)
  try {
    mkdirSync(folder, { recursive: true, mode: 0o700 })
  } catch (cause) {
    throw new ModelbayError('STORE_WRITE_FAILED', {}, { cause })
  }
  electron.setPath('userData', folder)
}
