// Starting at login, for connected agents. Electron does it on macOS and Windows, and nothing on Linux.
import { existsSync } from 'node:fs'
import { mkdir, rm, writeFile } from 'node:fs/promises'
import { homedir } from 'node:os'
import { dirname, join } from 'node:path'
import { app as electron } from 'electron'
import type { LoginItem } from '#main/platform.ts'
import { autostartEntry } from './autostart-entry.ts'
import { executablePath } from './executable.ts'

const AT_LOGIN = '--at-login'

/**
 * How Windows finds the item. Electron parses the path as a command line, so it would cut an unquoted one at its
 * first space (electron/electron#53911).
 */
const command = (): { path: string; args: string[] } => ({ path: `"${process.execPath}"`, args: [AT_LOGIN] })

const systemItem: LoginItem = {
  isOn() {
    const { openAtLogin, executableWillLaunchAtLogin } = electron.getLoginItemSettings(command())
    // The user may have disabled it in Task Manager.
    return openAtLogin && (process.platform !== 'win32' || executableWillLaunchAtLogin)
  },
  turn: async (openAtLogin) => electron.setLoginItemSettings({ openAtLogin, ...command() }),
}

const entryPath = (): string =>
  join(process.env.XDG_CONFIG_HOME || join(homedir(), '.config'), 'autostart', 'modelbay.desktop')

const autostartItem: LoginItem = {
  isOn: () => existsSync(entryPath()),
  async turn(on) {
    if (!on) return rm(entryPath(), { force: true })
    await mkdir(dirname(entryPath()), { recursive: true })
    await writeFile(entryPath(), autostartEntry(executablePath(), AT_LOGIN))
  },
}

/** None when run from source, where the executable is Electron itself. */
export function loginItem(): LoginItem | undefined {
  if (process.defaultApp) return undefined
  return process.platform === 'linux' ? autostartItem : systemItem
}

/** macOS passes no arguments to a login item. */
export function wasStartedAtLogin(): boolean {
  return process.platform === 'darwin'
    ? electron.getLoginItemSettings().wasOpenedAtLogin
    : process.argv.includes(AT_LOGIN)
}
