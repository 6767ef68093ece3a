// Which model or route a role, or a role's name, stands for at present.
import type { Db } from '#main/store/schema.ts'
import { findModel, isNameTaken, listMembers } from '#main/store/tables/model-configs.ts'
import { findStoredRole } from '#main/store/tables/roles.ts'
import { findRoute } from '#main/store/tables/routes.ts'
import type { ModelRef } from '#shared/models.ts'
import { type CallRef, type Role, type RoleHolders, roleNamed, ROLES } from '#shared/roles.ts'
import { obstacleToCalls } from './trust.ts'

/** A model or a route that got such a name before the name was reserved keeps it. */
export async function findRoleNamed(db: Db, workspace: string, name: string): Promise<Role | undefined> {
  const role = roleNamed(name)
  return role && !(await isNameTaken(db, workspace, name)) ? role : undefined
}

/** Replaces a role with its model or route. Undefined means the default, also where the holder is out of service. */
export async function followRole(db: Db, workspace: string, ref: CallRef | undefined): Promise<ModelRef | undefined> {
  if (!ref || 'id' in ref) return ref
  if ('role' in ref) return (await servingHolder(db, workspace, ref.role)) ?? followRole(db, workspace, ref.otherwise)
  const role = await findRoleNamed(db, workspace, ref.name)
  return role ? servingHolder(db, workspace, role) : ref
}

/** With no `ref`, finds the default. */
export async function findNamed(
  db: Db,
  workspace: string,
  ref: ModelRef | undefined,
): Promise<{ id: string; name: string } | undefined> {
  return (await findModel(db, workspace, ref)) ?? findRoute(db, workspace, ref)
}

/** The name of each role's model or route, or else of the one that an import has chosen for it. */
export async function listHolders(db: Db, workspace: string): Promise<RoleHolders> {
  const holders: RoleHolders = {}
  for (const role of ROLES) {
    const byDefault = role === 'main' ? await findNamed(db, workspace, undefined) : undefined
    const holder = byDefault ?? (await findStoredRole(db, workspace, role))
    if (holder) holders[role] = holder.name
  }
  return holders
}

/** Nothing for `main`, whose holder is the default. */
export async function servingHolder(db: Db, tenant_id: string, role: Role): Promise<{ id: string } | undefined> {
  const stored = role !== 'main' && (await findStoredRole(db, tenant_id, role))
  if (!stored) return undefined
  const { id } = stored
  const model = await findModel(db, tenant_id, { id })
  const members = model ? [model] : await listMembers(db, { id, tenant_id })
  return members.some((member) => !obstacleToCalls(member)) ? { id } : undefined
}
