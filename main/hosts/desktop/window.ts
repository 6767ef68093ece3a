import { join } from 'node:path'
import { BrowserWindow, shell } from 'electron'
import { PAGE_URL } from './scheme.ts'

function openInBrowser(url: string): void {
  if (url.startsWith('https://')) void shell.openExternal(url)
}

export async function openWindow(): Promise<void> {
  const window = new BrowserWindow({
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
  webContents.session.setPermissionRequestHandler((_, permission, grant) => {
    grant(permission === 'clipboard-sanitized-write')
  })
  window.once('ready-to-show', () => window.show())
  await window.loadURL(PAGE_URL)
}
