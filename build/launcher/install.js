import { execFileSync } from 'node:child_process'
import { existsSync, readFileSync } from 'node:fs'
import { findChromium, findProgram, run } from './programs.js'
import { prepareWithNode, readJson, runNpm, scriptOf, step } from './steps.js'

const INSTALLED = 'node_modules/.package-lock.json'

/** @param {string} lockfile */
function packagesOf(lockfile) {
  return /** @type {{ packages: Record<string, { version: string, optional?: true }> }} */ (readJson(lockfile)).packages
}

function hasPackages() {
  if (!existsSync(INSTALLED)) return false
  const installed = packagesOf(INSTALLED)
  return Object.entries(packagesOf('package-lock.json')).every(
    ([path, { version, optional }]) => path === '' || optional || installed[path]?.version === version,
  )
}

export async function installPackages() {
  if (hasPackages()) return
  console.error('Installing packages')
  await runNpm(['install', '--no-save', '--include=dev'])
}

/** A failure is no obstacle: without the binary, the app is served to a browser. */
export async function installElectron() {
  const hasDisplay = process.platform !== 'linux' || process.env.DISPLAY || process.env.WAYLAND_DISPLAY
  if (!hasDisplay || existsSync('node_modules/electron/path.txt')) return
  console.error('Downloading Electron')
  await run(process.execPath, [scriptOf('electron', 'install-electron')], { stdio: 'ignore' })
}

function isDebian() {
  return existsSync('/etc/debian_version') && !/^ID=(?!debian$)/m.test(readFileSync('/etc/os-release', 'utf8'))
}

function hasChineseFont() {
  return findProgram('fc-list') !== undefined && execFileSync('fc-list', [':lang=zh-cn']).length > 0
}

/** @param {string[]} args */
function aptGet(args) {
  const command = ['DEBIAN_FRONTEND=noninteractive', 'apt-get', '--quiet', '--yes', ...args]
  return process.getuid?.() === 0 ? step('env', command) : step('sudo', ['env', ...command])
}

/** Debian has a Chromium of its own. Elsewhere Playwright fetches one, with the libraries and fonts that it needs. */
export async function installBrowser() {
  const hasChromium = findChromium() !== undefined
  if (!isDebian()) {
    if (!hasChromium) await prepareWithNode([scriptOf('playwright'), 'install', '--with-deps', 'chromium'])
    return
  }
  const missing = [
    ...(hasChromium ? [] : ['chromium-headless-shell']),
    ...(hasChineseFont() ? [] : ['fontconfig', 'fonts-noto-cjk']),
  ]
  if (missing.length === 0) return
  console.error(`Installing ${missing.join(', ')} for the end-to-end tests`)
  await aptGet(['update'])
  await aptGet(['install', '--no-install-recommends', ...missing])
}
