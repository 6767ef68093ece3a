// The roles that a file brings. None displaces one that is set, and each waits for its model to pass a test.
import { giveRole } from '#main/models/awaited-roles.ts'
import { findChoice, suits } from '#main/models/roles.ts'
import { obstacleToCalls } from '#main/models/trust.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import { saveRole } from '#main/store/tables/roles.ts'
import { isObject } from '#shared/json.ts'
import { type RoleHolders, ROLES } from '#shared/roles.ts'
import type { ImportedRole, LeftOut } from '#shared/transfer.ts'
import { fault, labelOf, leftOut } from './contents.ts'
import type { Destination } from './match.ts'

/** One of the file's models or routes, as the workspace will have it. */
export interface Arrival {
  name: string
  models: ModelConfig[]
}

export function readRoles(roles: unknown): RoleHolders {
  if (roles === undefined || roles === null) return {}
  if (!isObject(roles)) throw fault('roles', 'mapping_expected')
  return Object.fromEntries(ROLES.flatMap((role) => (roles[role] ? [[role, labelOf(roles[role])]] : [])))
}

export function planRoles(
  wanted: RoleHolders,
  destination: Destination,
  arrivalOf: (name: string) => Arrival | undefined,
): { roles: ImportedRole[]; notes: LeftOut[] } {
  const roles: ImportedRole[] = []
  const notes: LeftOut[] = []
  for (const role of ROLES) {
    const asked = wanted[role]
    if (asked === undefined) continue
    const { name = labelOf(asked), models = [] } = arrivalOf(asked.trim().normalize()) ?? {}
    const suited = models.filter((model) => suits(role, model))
    const holder = destination.roles[role]
    if (holder === name) continue
    if (holder !== undefined) notes.push(leftOut(name, fault(`roles.${role}`, 'role_kept', { name: holder })))
    else if (suited.length === 0) {
      const reason = role === 'search' && models.length > 0 ? 'cannot_search' : 'role_left_out'
      notes.push(leftOut(name, fault(`roles.${role}`, reason)))
    } else {
      const is_awaited =
        suited.every((model) => obstacleToCalls(model)) || models.some((model) => destination.isPaused(model))
      roles.push({ role, name, is_awaited })
    }
  }
  return { roles, notes }
}

export async function applyRoles(db: Db, workspace: string, roles: readonly ImportedRole[]): Promise<void> {
  for (const { role, name, is_awaited } of roles) {
    const choice = await findChoice(db, workspace, { name })
    if (!choice) throw new Error('The holder of a planned role is missing')
    await (is_awaited
      ? saveRole(db, workspace, role, choice.holder, { is_awaited })
      : giveRole(db, workspace, role, choice))
  }
}
