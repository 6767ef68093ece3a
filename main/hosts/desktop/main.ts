import { mkdirSync } from 'node:fs'
import { join } from 'node:path'
import { app as electron, BrowserWindow, dialog } from 'electron'
import { createApp } from '#main/app.ts'
import { currentPlatform } from '#main/hosts/platform.ts'
import { asModelbayError } from '#shared/errors.ts'
import { acceptPorts } from './ports.ts'
import { registerScheme, servePage } from './scheme.ts'
import { resolveProxy } from './system-proxy.ts'
import { openWindow } from './window.ts'

const platform = currentPlatform()

async function start(): Promise<void> {
  const app = await createApp({ ...platform, resolveProxy })
  app.watchStore()
  electron.once('will-quit', (event) => {
    event.preventDefault()
    void app.close().finally(() => electron.exit(0))
  })
  servePage()
  acceptPorts(app)
  await openWindow()
}

function reportFailedStart(thrown: unknown): void {
  const { message, hint } = asModelbayError(thrown).toJSON()
  dialog.showErrorBox(message, hint)
  electron.exit(1)
}

function raiseWindow(): void {
  const [window] = BrowserWindow.getAllWindows()
  if (window?.isMinimized()) window.restore()
  window?.focus()
}

// The instance lock lives in this folder, so each data folder has a window of its own.
const userData = join(platform.home, 'window')
mkdirSync(userData, { recursive: true, mode: 0o700 })
electron.setPath('userData', userData)

if (electron.requestSingleInstanceLock()) {
  registerScheme()
  electron.on('second-instance', raiseWindow)
  electron.on('window-all-closed', () => electron.quit())
  // Electron is not ready until this module has been evaluated, so a top-level await would never end.
  electron.whenReady().then(start).catch(reportFailedStart)
} else {
  electron.quit()
}
