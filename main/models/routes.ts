import type { Changes } from '#main/events/changes.ts'
import { findModel, listMembers } from '#main/store/tables/model-configs.ts'
import { stopAwaitingDefault } from '#main/store/tables/roles.ts'
import {
  deleteRoute,
  findRoute,
  insertRoute,
  listRoutes,
  makeRouteDefault,
  type Route,
  updateRoute,
} from '#main/store/tables/routes.ts'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { RouteView } from '#shared/fleet.ts'
import type { ModelRef } from '#shared/models.ts'
import { invalid } from './invalid.ts'
import { readName, requireFreeName } from './names.ts'
import { obstacleToCalls } from './trust.ts'

export const MAX_MEMBERS = 100

export interface RouteInput {
  name: string
  /** Names of chat models, in the order in which they are tried. */
  members: string[]
}

/** Named, ordered lists of a workspace's chat models. A route has no trust of its own: each member brings its own. */
export class Routes {
  readonly #store: Store
  readonly #changes: Changes

  constructor(store: Store, changes: Changes) {
    this.#store = store
    this.#changes = changes
  }

  list(workspace: string): Promise<RouteView[]> {
    return this.#store.read(async (db) => {
      await requireWorkspace(db, workspace)
      return Promise.all((await listRoutes(db, workspace)).map((route) => loadView(db, route)))
    })
  }

  /** Changes the route with that id, or without one adds a route. */
  save(workspace: string, input: RouteInput, id?: string): Promise<RouteView> {
    return this.#write(workspace, async (db) =>
      put(db, workspace, input, id === undefined ? undefined : await requireRoute(db, workspace, { id })),
    )
  }

  /** Adds the route, or replaces the members of the one that has its name. */
  set(workspace: string, input: RouteInput): Promise<RouteView> {
    return this.#write(workspace, async (db) =>
      put(db, workspace, input, await findRoute(db, workspace, { name: readName(input.name, input.name) })),
    )
  }

  makeDefault(workspace: string, ref: ModelRef): Promise<RouteView> {
    return this.#write(workspace, async (db) => {
      const route = await requireRoute(db, workspace, ref)
      const view = await loadView(db, route)
      await stopAwaitingDefault(db, workspace)
      if (route.is_default) return view
      if (!view.in_service) throw new ModelbayError('MODEL_CONFIG_DISABLED', { reason: 'route_out_of_service' })
      return loadView(db, await makeRouteDefault(db, route))
    })
  }

  /** Gives the route as it last was. Its models stay. */
  remove(workspace: string, ref: ModelRef): Promise<RouteView> {
    return this.#write(workspace, async (db) => {
      const route = await requireRoute(db, workspace, ref)
      const view = await loadView(db, route)
      await deleteRoute(db, route)
      return view
    })
  }

  async #write(workspace: string, change: (db: Db) => Promise<RouteView>): Promise<RouteView> {
    const view = await this.#store.write((db) => requireWorkspace(db, workspace).then(() => change(db)))
    this.#changes.announce('models')
    return view
  }
}

async function put(db: Db, tenant_id: string, input: RouteInput, saved: Route | undefined): Promise<RouteView> {
  const name = readName(input.name, saved?.name)
  if (name !== saved?.name) await requireFreeName(db, { tenant_id, name })
  const route = { tenant_id, name, member_ids: await readMembers(db, tenant_id, input.members) }
  return loadView(db, await (saved ? updateRoute(db, { ...saved, ...route }) : insertRoute(db, route)))
}

async function readMembers(db: Db, workspace: string, names: unknown): Promise<string[]> {
  const field = 'members'
  if (!Array.isArray(names)) throw invalid(field, 'field_wrong_type')
  if (names.length === 0 || names.length > MAX_MEMBERS) throw invalid(field, 'route_size', { max: MAX_MEMBERS })
  const ids: string[] = []
  for (const name of names) {
    if (typeof name !== 'string') throw invalid(field, 'field_wrong_type')
    const params = { position: ids.length + 1 }
    const model = await findModel(db, workspace, { name })
    if (!model) throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { field, reason: 'route_member_unknown', params })
    if (model.kind !== 'chat') throw invalid(field, 'route_member_not_chat', params)
    if (ids.includes(model.id)) throw invalid(field, 'route_member_repeated', params)
    ids.push(model.id)
  }
  return ids
}

async function requireRoute(db: Db, workspace: string, ref: ModelRef): Promise<Route> {
  const route = await findRoute(db, workspace, ref)
  if (!route) throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { reason: 'route_not_found' })
  return route
}

async function loadView(db: Db, route: Route): Promise<RouteView> {
  const members = (await listMembers(db, route)).map((model) => ({
    id: model.id,
    name: model.name,
    api_protocol: model.api_protocol,
    in_service: obstacleToCalls(model) === undefined,
  }))
  const { id, name, is_default } = route
  return { id, name, members, in_service: members.some(({ in_service }) => in_service), is_default }
}
