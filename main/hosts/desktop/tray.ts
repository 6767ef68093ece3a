/// <reference types="vite/client" />
import { app as electron, BrowserWindow, clipboard, dialog, Menu, nativeImage, Tray } from 'electron'
import type { App } from '#main/app.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { Role } from '#shared/roles.ts'
import { inBackground } from './background.ts'
import { trayMenu } from './menus.ts'
import { roleMenu } from './role-menu.ts'
import { TrayData } from './tray-data.ts'
import icon from './tray.png?inline'
import sharpIcon from './tray@2x.png?inline'
import { showScreen, showWindow } from './window.ts'
import { fill, wordFailure, wordsIn, wordSpend } from './words.ts'

/** The menu is not rebuilt after every call: Linux does not say when it is open, and would redraw it under the pointer. */
const REFRESH_MS = 3000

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
  const data = new TrayData(app, apply)

  function quitIfNothingShows(): void {
    if (!tray && process.platform !== 'darwin' && BrowserWindow.getAllWindows().length === 0) electron.quit()
  }

  async function apply(): Promise<void> {
    const settings = await app.settings.get()
    const words = wordsIn(settings.language)
    const { enabled, url, error } = await app.gateway.state()
    if (url) {
      const { spend, roles } = data
      const lines = { spend: spend && wordSpend(spend, settings), status: fill(words.tray.status, { url }) }
      const toolTip = [lines.spend, lines.status].filter(Boolean).join('\n')
      // A new menu would close an open one.
      const content = JSON.stringify([toolTip, roles])
      if (tray && (isMenuOpen || content === shown)) return
      shown = content
      const roleItems = roleMenu(words, roles, {
        choose: (workspace, role, name) => inBackground(app, switchRole(workspace, role, name)),
        showAll: (workspace) => inBackground(app, showScreen('in', encodeURIComponent(workspace), 'gateway')),
      })
      const menu = Menu.buildFromTemplate(
        trayMenu(words, lines, roleItems, {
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
        // The next refresh then shows whatever changed while the menu was open.
        data.markSpendStale()
      })
      tray ??= openTray(app)
      tray.setToolTip(toolTip)
      tray.setContextMenu(menu)
      await data.refreshRoles()
    } else if (tray && (error || !enabled)) {
      tray.destroy()
      tray = undefined
      data.forgetSpend()
      if (error) await showScreen('gateway')
      else quitIfNothingShows()
    }
  }

  async function switchRole(workspace: string, role: Role, name: string | null): Promise<void> {
    try {
      await app.roles.set(workspace, role, name)
    } catch (error) {
      const { message, detail } = wordFailure(asModelbayError(error).toJSON(), (await app.settings.get()).language)
      // Without a parent window, a message box on macOS would block the gateway until it was closed.
      inBackground(app, dialog.showMessageBox(await showWindow(), { type: 'warning', message, detail }))
    }
    // Electron ticks a clicked item by itself, so the menu is rebuilt even if the role did not change.
    shown = undefined
    data.markRolesStale()
    await data.refreshRoles()
  }

  async function refresh(): Promise<void> {
    if (!tray) return
    await data.refreshRoles()
    await data.refreshSpend()
  }

  setInterval(() => inBackground(app, refresh()), REFRESH_MS).unref()
  app.changes.subscribe(({ topic }) => {
    if (['gateway', 'settings', 'store'].includes(topic)) inBackground(app, apply())
  })
  electron.on('window-all-closed', quitIfNothingShows)
  await apply()
}
