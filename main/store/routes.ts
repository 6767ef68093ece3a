import { randomUUID } from 'node:crypto'
import type { ModelRef } from '#shared/models.ts'
import type { Db } from './schema.ts'

export interface Route {
  id: string
  tenant_id: string
  name: string
  /** In order. */
  member_ids: string[]
}

export function listRoutes(db: Db, workspace: string): Promise<Route[]> {
  return selectRoutes(db, { tenant_id: workspace })
}

export async function findRoute(db: Db, workspace: string, ref: ModelRef): Promise<Route | undefined> {
  const wanted = 'id' in ref ? { id: ref.id } : { name: ref.name.normalize() }
  const [route] = await selectRoutes(db, { tenant_id: workspace, ...wanted })
  return route
}

export async function insertRoute(db: Db, { tenant_id, name, member_ids }: Omit<Route, 'id'>): Promise<Route> {
  const route = { id: randomUUID(), tenant_id, name, member_ids }
  await db.insertInto('routes').values({ id: route.id, tenant_id, name }).execute()
  await insertMembers(db, route)
  return route
}

export async function updateRoute(db: Db, route: Route): Promise<Route> {
  await db.updateTable('routes').set({ name: route.name }).where('id', '=', route.id).execute()
  await db.deleteFrom('route_members').where('route_id', '=', route.id).execute()
  await insertMembers(db, route)
  return route
}

export async function deleteRoute(db: Db, { id }: Route): Promise<void> {
  await db.deleteFrom('routes').where('id', '=', id).execute()
}

async function insertMembers(db: Db, { id: route_id, member_ids }: Route): Promise<void> {
  for (const [position, model_id] of member_ids.entries()) {
    await db.insertInto('route_members').values({ route_id, position, model_id }).execute()
  }
}

async function selectRoutes(db: Db, wanted: { tenant_id: string; id?: string; name?: string }): Promise<Route[]> {
  const rows = await db
    .selectFrom('routes')
    .leftJoin('route_members', 'route_id', 'id')
    .select(['id', 'tenant_id', 'name', 'model_id'])
    .where((where) => where.and(wanted))
    .orderBy('name')
    .orderBy('position')
    .execute()
  const routes = new Map<string, Route>()
  for (const { model_id, ...row } of rows) {
    const route = routes.get(row.id) ?? { ...row, member_ids: [] }
    if (model_id !== null) route.member_ids.push(model_id)
    routes.set(row.id, route)
  }
  return [...routes.values()]
}
