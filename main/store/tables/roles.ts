import type { Role } from '#shared/roles.ts'
import type { Db, Tables } from '../schema.ts'
import { audit, changeOf } from './audit-log.ts'

export type RoleHolder = Pick<Tables['workspace_roles'], 'model_id' | 'route_id'>

/** The model or route that has the role. The schema takes the role from one that is deleted. */
export function findRoleHolder(
  db: Db,
  workspace: string,
  role: Role,
): Promise<{ id: string; name: string } | undefined> {
  return db
    .selectFrom('workspace_roles as role')
    .leftJoin('model_configs as model', 'model.id', 'model_id')
    .leftJoin('routes as route', 'route.id', 'route_id')
    .select(({ fn }) => [
      fn.coalesce('model.id', 'route.id').$notNull().as('id'),
      fn.coalesce('model.name', 'route.name').$notNull().as('name'),
    ])
    .where((where) => where.and({ 'role.tenant_id': workspace, role }))
    .executeTakeFirst()
}

export async function saveRole(db: Db, tenant_id: string, role: Role, holder: RoleHolder | undefined): Promise<void> {
  const before = await findRoleHolder(db, tenant_id, role)
  await db
    .deleteFrom('workspace_roles')
    .where((where) => where.and({ tenant_id, role }))
    .execute()
  if (holder)
    await db
      .insertInto('workspace_roles')
      .values({ tenant_id, role, ...holder })
      .execute()
  const changes = changeOf(role, before?.name ?? null, (await findRoleHolder(db, tenant_id, role))?.name ?? null)
  if (changes.length > 0) await audit(db, 'setting', { tenant_id, name: `${role}_role` }, 'edited', changes)
}
