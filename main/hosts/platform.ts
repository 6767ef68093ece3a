import { homedir } from 'node:os'
import { join, resolve } from 'node:path'
import type { Platform } from '#main/platform.ts'
import manifest from '#package' with { type: 'json' }

function dataFolder({ MODELBAY_HOME, LOCALAPPDATA, XDG_DATA_HOME }: Platform['env']): string {
  if (MODELBAY_HOME) return resolve(MODELBAY_HOME)
  if (process.platform === 'darwin') return join(homedir(), 'Library/Application Support/Modelbay')
  if (process.platform === 'win32') return join(LOCALAPPDATA || join(homedir(), 'AppData/Local'), 'Modelbay')
  return join(XDG_DATA_HOME || join(homedir(), '.local/share'), 'modelbay')
}

type Abilities = Omit<Platform, 'version' | 'home' | 'env'>

let abilities: Abilities = {}

/** Adds what this process's runtime can do, for whichever host then runs in it. */
export function extendPlatform(more: Abilities): void {
  abilities = { ...abilities, ...more }
}

/** The same for every host, so that the window and the command line share one store. */
export function currentPlatform(): Platform {
  return { version: manifest.version, home: dataFolder(process.env), env: process.env, ...abilities }
}
