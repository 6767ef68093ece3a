import type { Role } from '#shared/roles.ts'
import type { Db, Tables } from '../schema.ts'
import { audit, changeOf } from './audit-log.ts'

export type RoleHolder = Pick<Tables['workspace_roles'], 'model_id' | 'route_id'>

export interface StoredRole {
  /** Of the model or the route. */
  id: string
  name: string
  /** An import chose it, and it has yet to pass its test. */
  is_awaited: number
}

/** The default is a flag on its model or route, so `main` is here only while awaited. The schema drops a deleted holder. */
export function findStoredRole(db: Db, workspace: string, role: Role): Promise<StoredRole | undefined> {
  return db
    .selectFrom('workspace_roles as role')
    .leftJoin('model_configs as model', 'model.id', 'model_id')
    .leftJoin('routes as route', 'route.id', 'route_id')
    .select(({ fn }) => [
      fn.coalesce('model.id', 'route.id').$notNull().as('id'),
      fn.coalesce('model.name', 'route.name').$notNull().as('name'),
      'is_awaited',
    ])
    .where((where) => where.and({ 'role.tenant_id': workspace, role }))
    .executeTakeFirst()
}

export async function saveRole(
  db: Db,
  tenant_id: string,
  role: Role,
  holder: RoleHolder | undefined,
  { is_awaited = false }: { is_awaited?: boolean } = {},
): Promise<void> {
  const before = await findStoredRole(db, tenant_id, role)
  await db
    .deleteFrom('workspace_roles')
    .where((where) => where.and({ tenant_id, role }))
    .execute()
  if (holder)
    await db
      .insertInto('workspace_roles')
      .values({ tenant_id, role, ...holder, is_awaited: Number(is_awaited) })
      .execute()
  const after = await findStoredRole(db, tenant_id, role)
  const changes = [
    ...changeOf(role, holderIn(before), holderIn(after)),
    ...changeOf('awaited', awaitedIn(before), awaitedIn(after)),
  ]
  if (changes.length > 0) await audit(db, 'setting', { tenant_id, name: `${role}_role` }, 'edited', changes)
}

/** The user's own choice of a default outranks an import's. */
export function stopAwaitingDefault(db: Db, workspace: string): Promise<void> {
  return saveRole(db, workspace, 'main', undefined)
}

export function holderIn(stored: StoredRole | undefined): string | null {
  return stored && !stored.is_awaited ? stored.name : null
}

export function awaitedIn(stored: StoredRole | undefined): string | null {
  return stored?.is_awaited ? stored.name : null
}
