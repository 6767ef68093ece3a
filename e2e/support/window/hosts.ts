// The two ways to put the built window on screen. The specs cannot tell them apart.
import { execFile, spawn } from 'node:child_process'
import { once } from 'node:events'
import { join } from 'node:path'
import { createInterface } from 'node:readline'
import { promisify } from 'node:util'
import { _electron, type Page } from '@playwright/test'

const ROOT = join(import.meta.dirname, '../../..')
const BIN = join(ROOT, 'build/launcher/modelbay.js')

type Env = Record<string, string>

export interface Host {
  page: Page
  /** Loads the window from the start, so that listeners added before this miss nothing. */
  load(): Promise<unknown>
  close(): Promise<void>
}

/** What a program needs to start and to open a window. The rest may hold the developer's keys, or lead to their settings. */
const INHERITED =
  /^(?:PATH|PATHEXT|SYSTEMROOT|WINDIR|COMSPEC|TE?MP|TMPDIR|TZ|LANG|LC_\w+|LD_\w+|\w*DISPLAY|XAUTHORITY|XDG_RUNTIME_DIR|DBUS_\w+|ELECTRON_\w+|NODE_\w+)$/i

function withParent(env: Env): Env {
  const inherited = Object.entries(process.env as Env).filter(([name]) => INHERITED.test(name))
  return { ...Object.fromEntries(inherited), ...env }
}

export async function serveTo(page: Page, env: Env): Promise<Host> {
  const child = spawn(process.execPath, [BIN, 'serve', '--port', '0', '--json'], {
    env: withParent(env),
    stdio: ['ignore', 'pipe', 'inherit'],
  })
  const exited = once(child, 'close')
  const { value: line = '{}' } = await createInterface(child.stdout)[Symbol.asyncIterator]().next()
  const { admin_url } = JSON.parse(line) as { admin_url?: string }
  if (!admin_url) throw new Error(`modelbay serve did not start: ${line}`)
  return {
    page,
    load: () => page.goto(admin_url),
    async close() {
      child.kill()
      await exited
    },
  }
}

export async function launchElectron(env: Env): Promise<Host> {
  const electron = await _electron.launch({ args: [ROOT, '--lang=en-US'], env: withParent(env) })
  const page = await electron.firstWindow()
  await page.waitForLoadState()
  return { page, load: () => page.reload(), close: () => electron.close() }
}

/** Runs the built command line, and gives what it printed as JSON. */
export async function runCommand(args: string[], env: Env, input?: string): Promise<unknown> {
  const running = promisify(execFile)(process.execPath, [BIN, ...args, '--json'], { env: withParent(env) })
  running.child.stdin?.end(input)
  return JSON.parse((await running).stdout)
}
