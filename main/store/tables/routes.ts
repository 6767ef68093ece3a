import { randomUUID } from 'node:crypto'
import type { ModelRef } from '#shared/models.ts'
import { audit, type AuditChange, changeOf } from './audit-log.ts'
import { recordRename } from './model-renames.ts'
import { type Located, refuseIfPaused } from './rollouts.ts'
import type { Db, ModelConfig } from '../schema.ts'

export interface Route {
  id: string
  tenant_id: string
  name: string
  /** In order. */
  member_ids: string[]
  is_default: boolean
}

export function listRoutes(db: Db, workspace: string): Promise<Route[]> {
  return selectRoutes(db, { tenant_id: workspace })
}

/** With no `ref`, finds the default. */
export async function findRoute(db: Db, workspace: string, ref: ModelRef | undefined): Promise<Route | undefined> {
  const wanted = !ref ? { is_default: 1 } : 'id' in ref ? { id: ref.id } : { name: ref.name.normalize() }
  const [route] = await selectRoutes(db, { tenant_id: workspace, ...wanted })
  return route
}

export async function insertRoute(
  db: Db,
  { tenant_id, name, member_ids }: Omit<Route, 'id' | 'is_default'>,
): Promise<Route> {
  const route = { id: randomUUID(), tenant_id, name, member_ids, is_default: false }
  await db.insertInto('routes').values({ id: route.id, tenant_id, name }).execute()
  await audit(db, 'route', route, 'created', await replaceMembers(db, route))
  return route
}

export async function updateRoute<Given extends Omit<Route, 'is_default'>>(db: Db, route: Given): Promise<Given> {
  const before = await db.selectFrom('routes').select('name').where('id', '=', route.id).executeTakeFirstOrThrow()
  await db.updateTable('routes').set({ name: route.name }).where('id', '=', route.id).execute()
  await recordRename(db, route.tenant_id, before.name, route.name)
  const changes = [...changeOf('name', before.name, route.name), ...(await replaceMembers(db, route))]
  if (changes.length > 0) await audit(db, 'route', route, 'edited', changes)
  return route
}

export async function makeRouteDefault(db: Db, route: Route): Promise<Route> {
  await refuseIfPaused(db, route.tenant_id, await membersOf(db, route))
  await clearDefault(db, route.tenant_id)
  await db.updateTable('routes').set({ is_default: 1 }).where('id', '=', route.id).execute()
  await audit(db, 'route', route, 'made_default')
  return { ...route, is_default: true }
}

/** A workspace's one default is a model or a route. */
export async function clearDefault(db: Db, tenant_id: string): Promise<void> {
  const cleared = { is_default: 0, updated_at: new Date().toISOString() }
  await db
    .updateTable('model_configs')
    .set(cleared)
    .where((where) => where.and({ tenant_id, is_default: 1 }))
    .execute()
  await db
    .updateTable('routes')
    .set({ is_default: 0 })
    .where((where) => where.and({ tenant_id, is_default: 1 }))
    .execute()
}

export async function deleteRoute(db: Db, route: Route): Promise<void> {
  await db.deleteFrom('routes').where('id', '=', route.id).execute()
  await audit(db, 'route', route, 'removed')
}

/** The routes that the model is a member of. */
export async function routeIdsOf(db: Db, model: ModelConfig): Promise<string[]> {
  const rows = await db.selectFrom('route_members').select('route_id').where('model_id', '=', model.id).execute()
  return rows.map(({ route_id }) => route_id)
}

/** The schema would drop a deleted model from its routes too, but without an entry in the audit log. */
export async function leaveRoutes(db: Db, model: ModelConfig): Promise<void> {
  for (const id of await routeIdsOf(db, model)) {
    const route = await findRoute(db, model.tenant_id, { id })
    if (!route) continue
    const before = await membersOf(db, route)
    await db
      .deleteFrom('route_members')
      .where((where) => where.and({ route_id: id, model_id: model.id }))
      .execute()
    await audit(db, 'route', route, 'edited', changeOf('members', namesOf(before), namesOf(await membersOf(db, route))))
  }
}

/** A model that is paused may stay, but not join. */
async function replaceMembers(db: Db, route: Omit<Route, 'is_default'>): Promise<AuditChange[]> {
  const before = await membersOf(db, route)
  await db.deleteFrom('route_members').where('route_id', '=', route.id).execute()
  const rows = route.member_ids.map((model_id, position) => ({ route_id: route.id, position, model_id }))
  if (rows.length > 0) await db.insertInto('route_members').values(rows).execute()
  const after = await membersOf(db, route)
  const joining = after.filter((member) => !before.some(({ id }) => id === member.id))
  await refuseIfPaused(db, route.tenant_id, joining, 'members')
  return changeOf('members', namesOf(before), namesOf(after))
}

function membersOf(db: Db, route: Pick<Route, 'id'>): Promise<(Located & Pick<ModelConfig, 'id' | 'name'>)[]> {
  return db
    .selectFrom('route_members')
    .innerJoin('model_configs as model', 'id', 'model_id')
    .innerJoin('provider_urls as url', (join) =>
      join.onRef('url.provider_id', '=', 'model.provider_id').onRef('url.api_protocol', '=', 'model.api_protocol'),
    )
    .select(['id', 'name', 'tenant_id', 'model.api_protocol', 'base_url'])
    .where('route_id', '=', route.id)
    .orderBy('position')
    .execute()
}

function namesOf(members: { name: string }[]): string | null {
  return members.map(({ name }) => name).join(', ') || null
}

async function selectRoutes(
  db: Db,
  wanted: { tenant_id: string; id?: string; name?: string; is_default?: number },
): Promise<Route[]> {
  const rows = await db
    .selectFrom('routes')
    .leftJoin('route_members', 'route_id', 'id')
    .select(['id', 'tenant_id', 'name', 'is_default', 'model_id'])
    .where((where) => where.and(wanted))
    .orderBy('name')
    .orderBy('position')
    .execute()
  const routes = new Map<string, Route>()
  for (const { model_id, ...row } of rows) {
    const route = routes.get(row.id) ?? { ...row, is_default: row.is_default === 1, member_ids: [] }
    if (model_id !== null) route.member_ids.push(model_id)
    routes.set(row.id, route)
  }
  return [...routes.values()]
}
