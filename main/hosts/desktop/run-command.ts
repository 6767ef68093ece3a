import { app as electron } from 'electron'
import { Output } from '#main/hosts/cli/output.ts'
import { currentPlatform } from '#main/hosts/platform.ts'
import { asModelbayError } from '#shared/errors.ts'
import { executablePath } from './executable.ts'
import { keepProfileIn } from './profile.ts'

const HEADLESS = '--ozone-platform=headless'

/** Chromium dies without a display, and has chosen its platform before any script runs: hence a fresh start. */
function restartIfDisplayless(): void {
  const { DISPLAY, WAYLAND_DISPLAY } = process.env
  if (process.platform !== 'linux' || DISPLAY || WAYLAND_DISPLAY) return
  if (process.argv.includes(HEADLESS)) return
  const executable = executablePath()
  process.execve?.(executable, [executable, HEADLESS, ...process.argv.slice(1)], process.env)
}

function drained(stream: NodeJS.WriteStream): Promise<unknown> {
  return new Promise((resolve) => stream.write('', resolve))
}

async function statusOf(command: string[]): Promise<number> {
  try {
    restartIfDisplayless()
    // Not the window's profile, which a running window is writing to.
    keepProfileIn(currentPlatform().home, 'command-line')
    electron.disableHardwareAcceleration()
    if (process.platform === 'darwin') electron.setActivationPolicy('accessory')
    // The keychain's process and the system's proxy both need Electron to be ready.
    const [{ runCli }] = await Promise.all([import('#main/hosts/cli/run-cli.ts'), electron.whenReady()])
    return await runCli(command)
  } catch (thrown) {
    new Output({ json: command.includes('--json'), debug: false }).failure(asModelbayError(thrown))
    return 1
  }
}

/**
 * Acts as the command line, with no window and no instance lock. On Windows the executable is a graphical program:
 * a prompt does not wait for it, and its output is dependable only when redirected.
 */
export async function runCommand(command: string[]): Promise<void> {
  const status = await statusOf(command)
  await Promise.all([process.stdout, process.stderr].map(drained))
  electron.exit(status)
}
