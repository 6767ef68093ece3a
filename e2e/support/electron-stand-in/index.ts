import { EventEmitter } from 'node:events'
import { readFileSync } from 'node:fs'
import { createRequire, registerHooks } from 'node:module'
import { runInNewContext } from 'node:vm'
import manifest from '#package' with { type: 'json' }

export type StandIn = typeof import('./electron.ts')

export interface Frame {
  url: string
  parent: object | null
}

/** Node's own loader rather than the test runner's, so that the built code runs exactly as it is. */
const load = createRequire(import.meta.url)

/** Starts the built main process inside this one, with the stand-in as its `electron` module. */
export function startDesktop(args: string[] = []): StandIn {
  process.argv = [process.execPath, ...args]
  const url = new URL('electron.ts', import.meta.url).href
  registerHooks({
    resolve: (specifier, context, next) =>
      specifier === 'electron' ? { url, shortCircuit: true } : next(specifier, context),
  })
  load(`../../../${manifest.main}`)
  return load('./electron.ts')
}

/** A port as Electron's main process sees it: an emitter that is silent until started. */
function asMainPort(port: MessagePort) {
  const emitter = new EventEmitter()
  port.addEventListener('close', () => emitter.emit('close'))
  return Object.assign(emitter, {
    start: () => port.addEventListener('message', ({ data }) => emitter.emit('message', { data })),
    postMessage: (data: unknown) => port.postMessage(data),
    close: () => port.close(),
  })
}

/** Runs the window's built preload as the sandbox would, and gives the page's `window`. */
export function runPreload(electron: StandIn, senderFrame: Frame | null): Record<string, unknown> {
  const window: Record<string, unknown> = {}
  const sandboxed = {
    contextBridge: { exposeInMainWorld: (name: string, value: unknown) => void (window[name] = value) },
    ipcRenderer: {
      postMessage(channel: string, message: unknown, ports: MessagePort[]) {
        electron.ipcMain.emit(channel, { senderFrame, ports: ports.map(asMainPort) }, message)
      },
    },
  }
  function require(name: string) {
    if (name !== 'electron') throw new Error(`A sandboxed preload cannot load ${name}`)
    return sandboxed
  }
  const { preload } = electron.BrowserWindow.getAllWindows()[0]!.webPreferences
  runInNewContext(readFileSync(preload, 'utf8'), { require, MessageChannel })
  return window
}
