import type { ContextMenuParams, MenuItemConstructorOptions as Item } from 'electron'
import type { Words } from './words.ts'

type Role = keyof Words['roles']

export interface MenuActions {
  showScreen(screen: 'models' | 'settings'): void
  openDataFolder(): void
}

const LINE: Item = { type: 'separator' }

/** A role brings the system's behaviour and shortcut, but an English label. */
function itemsFor(words: Words, roles: (Role | Item)[]): Item[] {
  return roles.map((role) => (typeof role === 'string' ? { role, label: words.roles[role] } : role))
}

export function menuBar(words: Words, system: NodeJS.Platform, actions: MenuActions): Item[] {
  const { menu } = words
  const titled = (label: string, ...roles: (Role | Item)[]): Item => ({ label, submenu: itemsFor(words, roles) })
  const settings = { label: menu.settings, accelerator: 'CmdOrCtrl+,', click: () => actions.showScreen('settings') }
  const models = { label: menu.models, accelerator: 'CmdOrCtrl+1', click: () => actions.showScreen('models') }
  const dataFolder = { label: menu.dataFolder, click: () => actions.openDataFolder() }
  const edit = titled(menu.edit, 'undo', 'redo', LINE, 'cut', 'copy', 'paste', 'selectAll')
  const view = titled(menu.view, models, LINE, 'reload', LINE, 'resetZoom', 'zoomIn', 'zoomOut', 'togglefullscreen')

  if (system !== 'darwin') {
    return [titled(menu.file, settings, dataFolder, LINE, 'close', 'quit'), edit, view, titled(menu.help, 'about')]
  }
  return [
    titled('Modelbay', 'about', LINE, settings, LINE, 'services', LINE, 'hide', 'hideOthers', 'unhide', LINE, 'quit'),
    titled(menu.file, dataFolder, LINE, 'close'),
    edit,
    view,
    { ...titled(menu.window, 'minimize', 'zoom', LINE, 'front'), role: 'window' },
  ]
}

export type TrayActions = Record<'open' | 'activity' | 'copy' | 'stop', () => void>

export function trayMenu(
  words: Words,
  { status, spend }: { status: string; spend?: string },
  roleItems: Item[],
  actions: TrayActions,
): Item[] {
  const item = (action: 'open' | 'copy' | 'stop'): Item => ({ label: words.tray[action], click: actions[action] })
  return itemsFor(words, [
    { label: status, enabled: false },
    ...(spend ? [{ label: spend, click: actions.activity }] : []),
    ...(roleItems.length > 0 ? [LINE, ...roleItems] : []),
    LINE,
    item('open'),
    item('copy'),
    item('stop'),
    LINE,
    'quit',
  ])
}

export function contextMenu(words: Words, { isEditable, selectionText }: ContextMenuParams): Item[] {
  if (isEditable) return itemsFor(words, ['cut', 'copy', 'paste', LINE, 'selectAll'])
  return itemsFor(words, selectionText ? ['copy'] : [])
}
