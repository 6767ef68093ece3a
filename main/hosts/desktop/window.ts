import { join } from 'node:path'
import { BrowserWindow, shell } from 'electron'
import { PAGE_URL } from './scheme.ts'

/** The only permission that the page has. */
const COPYING = 'clipboard-sanitized-write'

function openInBrowser(url: string): void {
  if (url.startsWith('https://')) void shell.openExternal(url)
}

async function openWindow(): Promise<BrowserWindow> {
  const window = new BrowserWindow({
    // Electron remembers the bounds under this name, and fits them to the displays that there are now.
    name: 'main',
    windowStatePersistence: true,
    width: 1200,
    height: 800,
    minWidth: 900,
    minHeight: 600,
    show: false,
    webPreferences: {
      preload: join(import.meta.dirname, '../preload/index.cjs'),
      sandbox: true,
      contextIsolation: true,
      nodeIntegration: false,
      // The spelling checker would download its dictionaries.
      spellcheck: false,
    },
  })
  const { webContents } = window
  webContents.on('will-navigate', (event) => {
    if (event.url === webContents.getURL()) return // A reload.
    event.preventDefault()
    openInBrowser(event.url)
  })
  webContents.setWindowOpenHandler(({ url }) => {
    openInBrowser(url)
    return { action: 'deny' }
  })
  webContents.session.setPermissionRequestHandler((_, permission, grant) => grant(permission === COPYING))
  webContents.session.setPermissionCheckHandler((_, permission) => permission === COPYING)
  await window.loadURL(PAGE_URL)
  return window
}

/** Brings the one window forward, opening it if there is none. */
export async function showWindow(): Promise<BrowserWindow> {
  const window = BrowserWindow.getAllWindows()[0] ?? (await openWindow())
  if (window.isMinimized()) window.restore()
  // Not on `ready-to-show`, which may never fire on Wayland. `focus` alone does nothing to a hidden window.
  window.show()
  window.focus()
  return window
}

export async function showScreen(...segments: string[]): Promise<void> {
  const { webContents } = await showWindow()
  await webContents.executeJavaScript(`location.hash = ${JSON.stringify(`#/${segments.join('/')}`)}`)
}
