/// <reference types="vite/client" />
import { app as electron, BrowserWindow, clipboard, dialog, Menu, nativeImage, Tray } from 'electron'
import type { App } from '#main/app.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { Role } from '#shared/roles.ts'
import type { Spend } from '#shared/spend.ts'
import { inBackground } from './background.ts'
import { trayMenu } from './menus.ts'
import { roleMenu, shortlist, type WorkspaceRoles } from './role-menu.ts'
import icon from './tray.png?inline'
import sharpIcon from './tray@2x.png?inline'
import { showScreen, showWindow } from './window.ts'
import { fill, wordFailure, wordsIn, wordSpend } from './words.ts'

/** Not after every call, since Linux does not say when its menu is open, and would redraw it under the pointer. */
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
  let spend: Spend | undefined
  /** The local day of `spend`. Undefined where it must be read again. */
  let spendDay: string | undefined
  let roles: WorkspaceRoles[] = []
  let areRolesStale = true
  /** The names that have had a role since the app started, oldest first. */
  const recent = new Set<string>()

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
        spendDay = undefined
      })
      tray ??= openTray(app)
      tray.setToolTip(toolTip)
      tray.setContextMenu(menu)
      await refreshRoles()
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

  async function refreshRoles(): Promise<void> {
    if (!tray || !areRolesStale) return
    areRolesStale = false
    const read: WorkspaceRoles[] = []
    for (const { name: workspace } of await app.workspaces.list()) {
      const views = await app.roles.list(workspace)
      for (const { name } of views) {
        if (name === null) continue
        recent.delete(name)
        recent.add(name)
      }
      read.push({ workspace, roles: views.map((view) => shortlist(view, [...recent])) })
    }
    roles = read
    await apply()
  }

  async function switchRole(workspace: string, role: Role, name: string | null): Promise<void> {
    try {
      await app.roles.set(workspace, role, name)
    } catch (error) {
      const { message, detail } = wordFailure(asModelbayError(error).toJSON(), (await app.settings.get()).language)
      // Not `showErrorBox`, which would block the gateway until it was closed.
      inBackground(app, dialog.showMessageBox({ type: 'warning', message, detail }))
    }
    // The click has moved a tick, whatever came of it.
    shown = undefined
    areRolesStale = true
    await refreshRoles()
  }

  setInterval(() => inBackground(app, refreshRoles().then(refreshSpend)), REFRESH_MS).unref()
  app.changes.subscribe(({ topic }) => {
    if (['activity', 'workspaces', 'store'].includes(topic)) spendDay = undefined
    if (['models', 'workspaces', 'store'].includes(topic)) areRolesStale = true
    if (['gateway', 'settings', 'store'].includes(topic)) inBackground(app, apply())
  })
  electron.on('window-all-closed', quitIfUnseen)
  await apply()
}
