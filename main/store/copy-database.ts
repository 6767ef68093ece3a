import { chmod, constants, copyFile, realpath } from 'node:fs/promises'

/** A private copy of a SQLite file, with its journal: one that is or was in use keeps its latest changes there. */
export async function copyDatabase(path: string, copy: string): Promise<void> {
  const source = await realpath(path)
  for (const suffix of ['', '-wal', '-journal']) {
    try {
      await copyFile(source + suffix, copy + suffix, constants.COPYFILE_FICLONE)
      await chmod(copy + suffix, 0o600)
    } catch (error) {
      if ((error as NodeJS.ErrnoException).code !== 'ENOENT') throw error
    }
  }
}
