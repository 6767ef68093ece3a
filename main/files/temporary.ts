// A temporary file or folder carries its process's id in its name, so that what a killed process left can be swept.
import { randomUUID } from 'node:crypto'
import { mkdir, readdir, rm, stat } from 'node:fs/promises'
import { join } from 'node:path'

const NAME = /^\.modelbay-(\d+)-[\da-f-]{36}\.tmp$/
/** For a dead process whose id has since gone to another. */
const ABANDONED_AFTER_MS = 24 * 3_600_000

export interface TemporaryFolder extends AsyncDisposable {
  path: string
}

export const temporaryRoot = (dataFolder: string): string => join(dataFolder, 'tmp')

export const temporaryPath = (folder: string): string => join(folder, `.modelbay-${process.pid}-${randomUUID()}.tmp`)

/** Only its owner can read it. It is in the data folder, since the system's own is often held in memory. */
export async function makeTemporaryFolder(dataFolder: string): Promise<TemporaryFolder> {
  const path = temporaryPath(temporaryRoot(dataFolder))
  await mkdir(path, { recursive: true, mode: 0o700 })
  return { path, [Symbol.asyncDispose]: () => remove(path) }
}

/** Never fails: what cannot be removed now is left for the next sweep. */
export async function sweepTemporary(folder: string): Promise<void> {
  const names = await readdir(folder).catch(() => [])
  await Promise.allSettled(
    names.map(async (name) => {
      const pid = NAME.exec(name)?.[1]
      if (pid === undefined) return
      const path = join(folder, name)
      if (!isRunning(Number(pid)) || Date.now() - (await stat(path)).mtimeMs > ABANDONED_AFTER_MS) await remove(path)
    }),
  )
}

function remove(path: string): Promise<void> {
  return rm(path, { recursive: true, force: true, maxRetries: 3 })
}

function isRunning(pid: number): boolean {
  try {
    return process.kill(pid, 0)
  } catch (error) {
    return (error as NodeJS.ErrnoException).code === 'EPERM'
  }
}
