import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { existsSync, readFileSync } from 'node:fs'
import { join } from 'node:path'

/** As seen from the built main code. */
const PACKAGE_FOLDER = join(import.meta.dirname, '../..')

/** Reads the `path.txt` that Electron's installer writes, because importing `electron` would start a download. */
function findElectron(): string | undefined {
  const folder = join(PACKAGE_FOLDER, 'node_modules/electron')
  const note = join(folder, 'path.txt')
  return existsSync(note) ? join(folder, 'dist', readFileSync(note, 'utf8')) : undefined
}

/** Runs the desktop app until it quits. Gives what kept it from running, or null. */
export async function runDesktop(signal: AbortSignal): Promise<string | null> {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  if (process.platform === 'linux' && !DISPLAY && !WAYLAND_DISPLAY) return 'There is no display'
  const electron = findElectron()
  if (!electron) return 'Electron is not installed'
  // An editor's terminal may set this variable, which would turn Electron into plain Node.
  const env = { ...process.env, ELECTRON_RUN_AS_NODE: undefined }
  const child = spawn(electron, [PACKAGE_FOLDER], { env, signal, stdio: ['ignore', 'ignore', 'inherit'] })
  const succeeded = await once(child, 'exit').then(
    ([status]) => status === 0,
    () => false,
  )
  return succeeded || signal.aborted ? null : 'Electron could not run'
}
