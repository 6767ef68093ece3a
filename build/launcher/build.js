import { cpSync, existsSync, mkdirSync, mkdtempSync, readdirSync, renameSync, rmSync, statSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { prepareWithNode, scriptOf } from './steps.js'

const SOURCE_FOLDERS = ['main', 'preload', 'renderer', 'shared', 'migrations', 'locales']
const SOURCE_FILES = ['package.json', 'package-lock.json', 'electron.vite.config.ts']
const LAST_OUTPUT = 'out/renderer/index.html'

/**
 * @param {'production' | 'smoke'} mode
 * @param {string} folder
 */
function bundle(mode, folder) {
  return prepareWithNode([scriptOf('electron-vite'), 'build', '--mode', mode, '--outDir', folder, '--logLevel', 'warn'])
}

/** Makes a test build with a launcher of its own, away from out/, which is published. Gives the built code's folder. */
export async function buildSmoke(folder = 'dist/smoke') {
  const built = resolve(folder, 'out')
  rmSync(folder, { recursive: true, force: true })
  await bundle('smoke', built)
  for (const path of ['package.json', 'build/launcher']) cpSync(path, join(folder, path), { recursive: true })
  return built
}

/** Builds aside and then swaps each finished part in, so that a command that runs meanwhile finds a whole program. */
export async function build() {
  mkdirSync('out', { recursive: true })
  const staging = mkdtempSync(resolve('out/.building-'))
  try {
    await bundle('production', staging)
  } finally {
    for (const part of readdirSync(staging)) {
      if (existsSync(join('out', part))) renameSync(join('out', part), join(staging, `old-${part}`))
      renameSync(join(staging, part), join('out', part))
    }
    rmSync(staging, { recursive: true })
  }
}

function isCurrent() {
  if (!existsSync(LAST_OUTPUT)) return false
  const builtAt = statSync(LAST_OUTPUT).mtimeMs
  const nested = SOURCE_FOLDERS.flatMap((folder) =>
    readdirSync(folder, { recursive: true, encoding: 'utf8' }).map((path) => join(folder, path)),
  )
  return [...SOURCE_FILES, ...SOURCE_FOLDERS, ...nested].every((path) => statSync(path).mtimeMs <= builtAt)
}

export async function buildIfStale() {
  if (isCurrent()) return
  console.error('Building Modelbay')
  await build()
}
