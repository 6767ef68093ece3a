import { spawn } from 'node:child_process'
import { existsSync } from 'node:fs'
import { constants } from 'node:os'
import { delimiter, join } from 'node:path'

const SIGNALS = /** @type {const} */ (['SIGINT', 'SIGTERM', 'SIGHUP'])

/** @param {string} name */
export function findProgram(name) {
  const file = process.platform === 'win32' ? `${name}.exe` : name
  const folders = process.env.PATH?.split(delimiter) ?? []
  return folders.map((folder) => join(folder, file)).find((path) => existsSync(path))
}

/** The headless shell comes first, because the full browser draws a toolbar of its own for every page that a test opens. */
export function findChromium() {
  return findProgram('chromium-headless-shell') ?? findProgram('chromium')
}

/**
 * Runs a program on this terminal, passes signals on to it, and gives its exit status.
 * @param {string} program
 * @param {string[]} args
 * @param {import('node:child_process').SpawnOptions} [options]
 * @returns {Promise<number>}
 */
export function run(program, args, options) {
  const child = spawn(program, args, { stdio: 'inherit', ...options })
  const forward = (/** @type {NodeJS.Signals} */ signal) => void child.kill(signal)
  for (const signal of SIGNALS) process.on(signal, forward)
  return new Promise((resolve, reject) => {
    child.on('error', reject).on('close', (status, endedBy) => {
      for (const signal of SIGNALS) process.off(signal, forward)
      resolve(status ?? 128 + constants.signals[endedBy ?? 'SIGKILL'])
    })
  })
}
