/// <reference types="vite/client" />
import { app as electron, BrowserWindow, clipboard, Menu, nativeImage, Tray } from 'electron'
import type { App } from '#main/app.ts'
import type { Spend } from '#shared/spend.ts'
import { inBackground } from './background.ts'
import { trayMenu } from './menus.ts'
import icon from './tray.png?inline'
import sharpIcon from './tray@2x.png?inline'
import { showScreen, showWindow } from './window.ts'
import { fill, wordsIn, wordSpend } from './words.ts'

/** Not after every call, since Linux does not say when its menu is open, and would redraw it under the pointer. */
const SPEND_INTERVAL_MS = 3000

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
  let shown: string | undefined
  let isMenuOpen = false
  let spend: Spend | undefined
  /** The local day of `spend`. Undefined where it must be read again. */
  let spendDay: string | undefined

  function quitIfUnseen(): void {
    if (!tray && process.platform !== 'darwin' && BrowserWindow.getAllWindows().length === 0) electron.quit()
  }

  async function apply(): Promise<void> {
    const settings = await app.settings.get()
    const words = wordsIn(settings.language)
    const { enabled, url, error } = await app.gateway.state()
    if (url) {
      const lines = { spend: spend && wordSpend(spend, settings), status: fill(words.tray.status, { url }) }
      const toolTip = [lines.spend, lines.status].filter(Boolean).join('\n')
      // A new menu would close an open one.
      if (tray && (isMenuOpen || toolTip === shown)) return
      shown = toolTip
      const menu = Menu.buildFromTemplate(
        trayMenu(words, lines, {
          open: () => inBackground(app, showWindow()),
          activity: () => inBackground(app, showScreen('activity')),
          copy: () => inBackground(app, clipboard.writeText(url)),
          stop: () => inBackground(app, app.gateway.configure({ enabled: false })),
        }),
      )
      isMenuOpen = false
      menu.on('menu-will-show', () => (isMenuOpen = true))
      menu.on('menu-will-close', () => {
        isMenuOpen = false
        spendDay = undefined
      })
      tray ??= openTray(app)
      tray.setToolTip(toolTip)
      tray.setContextMenu(menu)
    } else if (tray && (error || !enabled)) {
      tray.destroy()
      tray = spend = spendDay = undefined
      if (error) await showScreen('gateway')
      else quitIfUnseen()
    }
  }

  async function refreshSpend(): Promise<void> {
    const today = new Date().toDateString()
    if (!tray || spendDay === today) return
    spendDay = today
    spend = await app.activity.spendToday()
    await apply()
  }

  setInterval(() => inBackground(app, refreshSpend()), SPEND_INTERVAL_MS).unref()
  app.changes.subscribe(({ topic }) => {
    if (['activity', 'workspaces', 'store'].includes(topic)) spendDay = undefined
    if (['gateway', 'settings', 'store'].includes(topic)) inBackground(app, apply())
  })
  electron.on('window-all-closed', quitIfUnseen)
  await apply()
}
