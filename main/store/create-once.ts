import { randomUUID } from 'node:crypto'
import { existsSync, linkSync, rmSync, writeFileSync } from 'node:fs'

/**
 * Makes a file that only the user can read, and that appears whole or not at all. Where several processes try at once,
 * one wins and the others leave its file alone: unlike a rename, a link never replaces.
 */
export function createOnce(path: string, fill: (draftPath: string) => void): void {
  const draftPath = `${path}.${randomUUID()}.draft`
  writeFileSync(draftPath, '', { mode: 0o600, flag: 'wx' })
  try {
    fill(draftPath)
    linkSync(draftPath, path)
  } catch (error) {
    if (!existsSync(path)) throw error
  } finally {
    rmSync(draftPath)
  }
}
