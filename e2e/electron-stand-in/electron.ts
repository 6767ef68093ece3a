// The part of the `electron` module that the main process uses, with the rules that Electron enforces on it.
import { EventEmitter } from 'node:events'
import { readFile } from 'node:fs/promises'

type SchemeHandler = (request: { url: string }) => Promise<Response>

let ready = false

/** What the main process has asked Electron to do. */
export const record = {
  schemes: new Map<string, SchemeHandler>(),
  privileged: [] as string[],
  openedExternally: [] as string[],
  errorBoxes: [] as string[],
  exitStatus: undefined as number | undefined,
}

export const app = Object.assign(new EventEmitter(), {
  setPath() {},
  requestSingleInstanceLock: () => true,
  async whenReady() {
    await new Promise(setImmediate)
    ready = true
  },
  quit() {
    const event = new Event('will-quit', { cancelable: true })
    app.emit('will-quit', event)
    if (!event.defaultPrevented) app.exit(0)
  },
  exit(status: number) {
    record.exitStatus = status
  },
})

export const protocol = {
  registerSchemesAsPrivileged(schemes: { scheme: string }[]) {
    if (ready) throw new Error('Schemes must be registered before the app is ready')
    record.privileged.push(...schemes.map(({ scheme }) => scheme))
  },
  handle(scheme: string, handler: SchemeHandler) {
    if (!ready) throw new Error('A scheme cannot be handled before the app is ready')
    record.schemes.set(scheme, handler)
  },
}

export const net = { fetch: async (fileUrl: string) => new Response(await readFile(new URL(fileUrl))) }
export const shell = { openExternal: async (url: string) => void record.openedExternally.push(url) }
export const dialog = { showErrorBox: (title: string) => void record.errorBoxes.push(title) }
export const ipcMain = new EventEmitter()

class WebContents extends EventEmitter {
  url = ''
  openWindow?: (details: { url: string }) => { action: string }
  askPermission?: (asker: unknown, permission: string, grant: (granted: boolean) => void) => void
  session = {
    setPermissionRequestHandler: (handler: WebContents['askPermission']) => void (this.askPermission = handler),
  }

  getURL() {
    return this.url
  }

  setWindowOpenHandler(handler: WebContents['openWindow']) {
    this.openWindow = handler
  }
}

const windows: BrowserWindow[] = []

export class BrowserWindow extends EventEmitter {
  static getAllWindows = () => windows
  readonly webContents = new WebContents()
  readonly webPreferences: { preload: string }
  shown = false

  constructor({ webPreferences }: { webPreferences: { preload: string } }) {
    super()
    if (!ready) throw new Error('A window cannot be created before the app is ready')
    this.webPreferences = webPreferences
    windows.push(this)
  }

  async loadURL(url: string) {
    const response = await record.schemes.get(new URL(url).protocol.slice(0, -1))?.({ url })
    if (!response?.ok) throw new Error(`Could not load ${url}`)
    this.webContents.url = url
    this.emit('ready-to-show')
  }

  show() {
    this.shown = true
  }
}
