// The part of the `electron` module that the main process uses, with the rules that Electron enforces on it.
import { fork } from 'node:child_process'
import { EventEmitter } from 'node:events'
import { readFile } from 'node:fs/promises'
import type { MenuItemConstructorOptions, MessageBoxOptions, Settings } from 'electron'

type SchemeHandler = (request: { url: string }) => Promise<Response>

let ready = false

function requireReady(what: string) {
  if (!ready) throw new Error(`${what} cannot be used before the app is ready`)
}

/** What the system and the user will answer. A message box without an answer is cancelled. */
export const answers = { locale: 'en-US', hasLock: true, buttons: [] as string[], paths: [] as string[] }

/** What the main process has asked Electron to do. */
export const record = {
  schemes: new Map<string, SchemeHandler>(),
  privileged: [] as string[],
  openedExternally: [] as string[],
  errorBoxes: [] as string[],
  messageBoxes: [] as MessageBoxOptions[],
  menu: [] as MenuItemConstructorOptions[],
  popup: [] as MenuItemConstructorOptions[],
  notifications: [] as Notification[],
  trays: [] as Tray[],
  clipboard: '',
  appId: null as string | null,
  loginItem: null as { path: string; args: string; enabled: boolean } | null,
  askedForLock: false,
  relaunched: false,
  restartedWith: null as string[] | null,
  utilityProcesses: 0,
  exitStatus: undefined as number | undefined,
}

const unquoted = (path: string) => path.replace(/^"(.*)"$/, '$1')

export const app = Object.assign(new EventEmitter(), {
  setPath() {},
  setActivationPolicy() {},
  disableHardwareAcceleration() {},
  setAppUserModelId(id: string) {
    if (process.platform !== 'win32') throw new TypeError('Only Windows has app.setAppUserModelId')
    record.appId = id
  },
  setLoginItemSettings({ openAtLogin, path = process.execPath, args = [] }: Settings) {
    record.loginItem = openAtLogin ? { path: unquoted(path), args: args.join(' '), enabled: true } : null
  },
  /** As on Windows, where the second answer reads the path as a command line (shell/browser/browser_win.cc). */
  getLoginItemSettings({ path = process.execPath, args = [] }: Settings = {}) {
    const item = record.loginItem
    const program = path.startsWith('"') ? unquoted(path) : path.split(' ')[0]
    return {
      openAtLogin: item?.path === unquoted(path) && item.args === args.join(' '),
      executableWillLaunchAtLogin: item !== null && item.enabled && item.path === program,
      wasOpenedAtLogin: false,
    }
  },
  getLocale: () => answers.locale,
  relaunch: () => void (record.relaunched = true),
  requestSingleInstanceLock() {
    record.askedForLock = true
    return answers.hasLock
  },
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
    app.emit('quit', {}, status)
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
export const nativeTheme = { themeSource: 'system' }
export const session = { defaultSession: { resolveProxy: async () => 'DIRECT' } }

export const dialog = {
  showErrorBox: (title: string) => void record.errorBoxes.push(title),
  async showMessageBox(...args: [MessageBoxOptions] | [BrowserWindow, MessageBoxOptions]) {
    requireReady('A message box')
    // On macOS it stops the main process until it is closed (shell/browser/ui/message_box_mac.mm).
    if (args.length === 1 && record.trays.length > 0)
      throw new Error('A message box needs a parent while the gateway runs')
    const options = args.length === 1 ? args[0] : args[1]
    record.messageBoxes.push(options)
    const label = answers.buttons.shift()
    const response = label === undefined ? options.cancelId : options.buttons?.indexOf(label)
    if (response === -1) throw new Error(`There is no button “${label}”`)
    return { response }
  },
  async showOpenDialog() {
    const filePaths = answers.paths.splice(0, 1)
    return { canceled: filePaths.length === 0, filePaths }
  },
  async showSaveDialog() {
    const filePath = answers.paths.shift() ?? ''
    return { canceled: filePath === '', filePath }
  },
}

export const Menu = {
  buildFromTemplate: (items: MenuItemConstructorOptions[]) =>
    Object.assign(new EventEmitter(), { items, popup: () => void (record.popup = items) }),
  setApplicationMenu: ({ items }: { items: MenuItemConstructorOptions[] }) => void (record.menu = items),
}

export class Notification extends EventEmitter {
  readonly title: string
  readonly body: string

  constructor({ title, body }: { title: string; body: string }) {
    super()
    requireReady('A notification')
    this.title = title
    this.body = body
  }

  show() {
    record.notifications.push(this)
  }

  close() {
    record.notifications = record.notifications.filter((shown) => shown !== this)
  }
}

export const clipboard = { writeText: async (text: string) => void (record.clipboard = text) }

class NativeImage {
  readonly widths: Record<number, number> = {}

  addRepresentation({ scaleFactor, dataURL }: { scaleFactor: number; dataURL: string }) {
    const [type, data = ''] = dataURL.split(',')
    if (type !== 'data:image/png;base64') throw new Error('An image must be a PNG in a data URL')
    this.widths[scaleFactor] = Buffer.from(data, 'base64').readUInt32BE(16)
  }
}

export const nativeImage = { createEmpty: () => new NativeImage() }

export class Tray extends EventEmitter {
  readonly image: NativeImage
  toolTip = ''
  menuEvents = new EventEmitter()
  menu: MenuItemConstructorOptions[] = []

  constructor(image: NativeImage) {
    super()
    requireReady('A tray icon')
    this.image = image
    record.trays.push(this)
  }

  setToolTip(toolTip: string) {
    this.toolTip = toolTip
  }

  setContextMenu(menu: ReturnType<typeof Menu.buildFromTemplate>) {
    this.menu = menu.items
    this.menuEvents = menu
  }

  destroy() {
    record.trays = record.trays.filter((tray) => tray !== this)
  }
}

const PARENT_PORT = `data:text/javascript,process.parentPort = {
  once: (type, listener) => process.once(type, (data) => listener({ data })),
  postMessage: (data) => process.send(data) }`

export const utilityProcess = {
  /** A real process, as in Electron. */
  fork(modulePath: string) {
    requireReady('A utility process')
    record.utilityProcesses++
    const child = fork(modulePath, { execArgv: ['--import', PARENT_PORT], stdio: 'ignore', serialization: 'advanced' })
    return Object.assign(child, { postMessage: (data: object) => child.send(data) })
  },
}

export const ipcMain = new EventEmitter()

class WebContents extends EventEmitter {
  url = ''
  openWindow?: (details: { url: string }) => { action: string }
  askPermission?: (asker: unknown, permission: string, grant: (granted: boolean) => void) => void
  checkPermission?: (asker: unknown, permission: string) => boolean
  scripts: string[] = []
  session = {
    setPermissionCheckHandler: (handler: WebContents['checkPermission']) => void (this.checkPermission = handler),
    setPermissionRequestHandler: (handler: WebContents['askPermission']) => void (this.askPermission = handler),
  }

  async executeJavaScript(code: string) {
    this.scripts.push(code)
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
  readonly options: object
  shown = false
  focused = false
  minimized = false

  constructor({ webPreferences, ...options }: { webPreferences: { preload: string } }) {
    super()
    if (!ready) throw new Error('A window cannot be created before the app is ready')
    this.webPreferences = webPreferences
    this.options = options
    windows.push(this)
    app.emit('browser-window-created', {}, this)
  }

  /** It never emits `ready-to-show`, as on Wayland (electron/electron#48859). */
  async loadURL(url: string) {
    const response = await record.schemes.get(new URL(url).protocol.slice(0, -1))?.({ url })
    if (!response?.ok) throw new Error(`Could not load ${url}`)
    this.webContents.url = url
  }

  isMinimized() {
    return this.minimized
  }

  restore() {
    this.minimized = false
  }

  /** Does nothing to a hidden window (`NativeWindowViews::Focus`). */
  focus() {
    if (this.shown) this.focused = true
  }

  close() {
    windows.splice(windows.indexOf(this), 1)
    if (windows.length === 0) app.emit('window-all-closed')
  }

  show() {
    this.shown = true
    this.emit('show')
  }
}
