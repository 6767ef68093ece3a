import type { MenuItemConstructorOptions as Item } from 'electron'
import type { Role, RoleChoices } from '#shared/roles.ts'
import type { Words } from './words.ts'

/** A longer menu would leave the screen. The Gateway page has the rest. */
const MAX_NAMES = 20

export interface WorkspaceRoles {
  workspace: string
  roles: RoleChoices[]
}

export interface RoleActions {
  choose(workspace: string, role: Role, name: string | null): void
  showAll(workspace: string): void
}

/** Keeps the names that fit a menu. Those in `recent`, which is oldest first, come before any others. */
export function shortlist(view: RoleChoices, recent: readonly string[]): RoleChoices {
  const likeliest = [view.name, ...recent.toReversed()].filter((name) => name !== null && view.eligible.includes(name))
  const kept = new Set([...new Set([...likeliest, ...view.eligible])].slice(0, MAX_NAMES))
  return { ...view, eligible: view.eligible.filter((name) => kept.has(name)) }
}

/** A submenu for each role. Where several workspaces have models in service, each has a submenu of those. */
export function roleMenu(words: Words, all: readonly WorkspaceRoles[], actions: RoleActions): Item[] {
  const menus = all
    .filter(({ roles }) => roles.some(({ eligible }) => eligible.length > 0))
    .map(({ workspace, roles }) => ({
      label: asLabel(workspace),
      submenu: roles.map((view) => roleItem(words, workspace, view, actions)),
    }))
  return menus.length > 1 ? menus : (menus[0]?.submenu ?? [])
}

function roleItem({ tray }: Words, workspace: string, view: RoleChoices, actions: RoleActions): Item {
  const { role, name, in_service, eligible } = view
  // These are not radio items, because Electron would tick the first one when none is ticked.
  const option = (label: string, choice: string | null): Item => ({
    label,
    type: 'checkbox',
    checked: choice === name,
    click: () => actions.choose(workspace, role, choice),
  })
  const holder = name === null ? tray.unset[role] : `${asLabel(name)}${in_service ? '' : tray.outOfService}`
  return {
    label: `${tray.role[role]}${holder}`,
    submenu: [
      ...(role === 'main' ? [] : [option(tray.unset[role], null)]),
      ...eligible.map((choice) => option(asLabel(choice), choice)),
      { type: 'separator' },
      { label: tray.allModels, click: () => actions.showAll(workspace) },
    ],
  }
}

/** A single & would mark a shortcut key. */
function asLabel(name: string): string {
  return name.replaceAll('&', '&&')
}
