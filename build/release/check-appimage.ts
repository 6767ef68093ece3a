// node build/release/check-appimage.ts FOLDER
// Starts the AppImage in FOLDER as a user would: its window must open with the sandbox on, and its commands must work.
import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { readdirSync, readFileSync } from 'node:fs'
import { join, resolve } from 'node:path'
import { createInterface } from 'node:readline'
import type { Readable } from 'node:stream'
import { setTimeout as sleep } from 'node:timers/promises'
import { makeScratch } from '#e2e/support/scratch.ts'
import { demand, gate, outputOf, packageVersion } from './gate.ts'
import { desktopCommand } from './modelbay.ts'
import { checkUpgrade } from './upgrade.ts'

const TIME_LIMIT_MS = 120_000
const NO_SANDBOX = '--no-sandbox'

async function checkDesktopEntry(appImage: string): Promise<void> {
  await using scratch = await makeScratch()
  await outputOf(appImage, ['--appimage-extract', 'modelbay.desktop'], { cwd: scratch.home })
  const entry = readFileSync(join(scratch.home, 'squashfs-root/modelbay.desktop'), 'utf8')
  demand(!entry.includes(NO_SANDBOX), 'The desktop entry turns the sandbox off.')
}

/** Chromium announces its debugging address on standard error. */
async function debuggingHost(stderr: Readable): Promise<string | undefined> {
  for await (const line of createInterface(stderr)) {
    const host = /^DevTools listening on ws:\/\/([^/]+)/.exec(line)?.[1]
    if (host) return host
  }
  return undefined
}

async function hasLoadedPage(host: string): Promise<boolean> {
  const listing = await fetch(`http://${host}/json/list`).catch(() => undefined)
  const pages = ((await listing?.json()) ?? []) as { url: string; title: string }[]
  return pages.some(({ url, title }) => url.startsWith('modelbay://app/') && title.includes('Modelbay'))
}

async function checkWindow(appImage: string): Promise<void> {
  await using scratch = await makeScratch()
  const child = spawn(appImage, ['--remote-debugging-port=0'], {
    env: { ...process.env, ...scratch.env },
    stdio: ['ignore', 'inherit', 'pipe'],
    timeout: TIME_LIMIT_MS,
    killSignal: 'SIGKILL',
  })
  const exited = once(child, 'exit')
  child.stderr.pipe(process.stderr)
  try {
    const host = await debuggingHost(child.stderr)
    demand(host, 'The AppImage did not start.')
    child.stderr.resume()
    while (!(await hasLoadedPage(host))) {
      demand(child.exitCode === null && child.signalCode === null, 'The window did not load.')
      await sleep(200)
    }
    // The AppImage's launcher becomes the app, and adds the switch where it finds no user namespaces.
    demand(
      !readFileSync(`/proc/${child.pid}/cmdline`, 'utf8').includes(NO_SANDBOX),
      'The app runs without its sandbox.',
    )
  } finally {
    child.kill()
    await exited
  }
}

await gate(async () => {
  const [folder] = process.argv.slice(2)
  demand(folder, 'Name the folder that holds the AppImage.')
  const [name, ...others] = readdirSync(folder).filter((file) => file.endsWith('.AppImage'))
  demand(name && others.length === 0, `${folder} must hold exactly one AppImage.`)
  const appImage = resolve(folder, name)
  await checkDesktopEntry(appImage)
  await checkWindow(appImage)
  await checkUpgrade(packageVersion(), () => Promise.resolve(desktopCommand(appImage)))
  return `${name} opens its window in the sandbox, and adds, verifies and asks a model.`
})
