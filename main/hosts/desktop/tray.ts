/// <reference types="vite/client" />
import { app as electron, BrowserWindow, clipboard, Menu, nativeImage, Tray } from 'electron'
import type { App } from '#main/app.ts'
import { inBackground } from './background.ts'
import { trayMenu } from './menus.ts'
import icon from './tray.png?inline'
import sharpIcon from './tray@2x.png?inline'
import { showScreen, showWindow } from './window.ts'
import { fill, wordsIn } from './words.ts'

function openTray(app: App): Tray {
  const image = nativeImage.createEmpty()
  image.addRepresentation({ scaleFactor: 1, dataURL: icon })
  image.addRepresentation({ scaleFactor: 2, dataURL: sharpIcon })
  const tray = new Tray(image)
  // On macOS a click opens the menu.
  if (process.platform !== 'darwin') tray.on('click', () => inBackground(app, showWindow()))
  return tray
}

/** Shows a tray icon while the gateway runs. The app lives for as long as it has that icon or a window. */
export async function followGateway(app: App): Promise<void> {
  let tray: Tray | undefined
  let shownStatus: string | undefined

  function quitIfUnseen(): void {
    if (!tray && process.platform !== 'darwin' && BrowserWindow.getAllWindows().length === 0) electron.quit()
  }

  async function apply(): Promise<void> {
    const words = wordsIn((await app.settings.get()).language)
    const { enabled, url, error } = await app.gateway.state()
    if (url) {
      const status = fill(words.tray.status, { url })
      // Each use of a token is announced, and a new menu would close an open one.
      if (tray && status === shownStatus) return
      shownStatus = status
      const items = trayMenu(words, status, {
        open: () => inBackground(app, showWindow()),
        copy: () => inBackground(app, clipboard.writeText(url)),
        stop: () => inBackground(app, app.gateway.configure({ enabled: false })),
      })
      tray ??= openTray(app)
      tray.setToolTip(status)
      tray.setContextMenu(Menu.buildFromTemplate(items))
    } else if (tray && (error || !enabled)) {
      tray.destroy()
      tray = undefined
      if (error) await showScreen('gateway')
      else quitIfUnseen()
    }
  }

  app.changes.subscribe(({ topic }) => {
    if (['gateway', 'settings', 'store'].includes(topic)) inBackground(app, apply())
  })
  electron.on('window-all-closed', quitIfUnseen)
  await apply()
}
