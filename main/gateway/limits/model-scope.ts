import { findNamed, findRoleNamed, followRole } from '#main/models/role-holders.ts'
import type { Db } from '#main/store/schema.ts'
import { listRoutes } from '#main/store/tables/routes.ts'
import type { Named } from '#main/store/tables/tokens.ts'
import { type CallRef, type Role, ROLE_NAMES, ROLES } from '#shared/roles.ts'

/**
 * The models that a token with a list may reach, by each name. A listed route or role has all its models, but gives none of
 * them by their own names. Any other route has just its listed members, and any other role what its holder has.
 */
export class ModelScope {
  readonly #modelIds = new Map<string, readonly string[]>()
  /** The keys of the listed roles, which stay open even to a request that meets a switch half-way. */
  readonly #open = new Set<string>()

  static async read(db: Db, workspace: string, listed: readonly Named[]): Promise<ModelScope> {
    const scope = new ModelScope()
    const ids = new Set(listed.map(({ id }) => id))
    const routes = await listRoutes(db, workspace)
    for (const { id, name } of listed) scope.#allow([{ id }, { name }], [id])
    for (const { id, name, member_ids } of routes) {
      scope.#allow([{ id }, { name }], ids.has(id) ? member_ids : member_ids.filter((member) => ids.has(member)))
    }
    for (const role of ROLES) {
      const name = ROLE_NAMES[role]
      const refs = (await findRoleNamed(db, workspace, name)) ? [{ role }, { name }] : [{ role }]
      const holder = await findNamed(db, workspace, await followRole(db, workspace, { role }))
      if (ids.has(name)) for (const ref of refs) scope.#open.add(keyOf(ref))
      if (!holder) continue
      const all = routes.find(({ id }) => id === holder.id)?.member_ids ?? [holder.id]
      scope.#allow(refs, ids.has(name) ? all : (scope.#modelIds.get(keyOf(holder)) ?? []))
    }
    return scope
  }

  /** Those of its models that may answer for `ref`. */
  narrow<Model extends { id: string }>(ref: CallRef, models: readonly Model[]): Model[] {
    const key = keyOf(ref)
    const allowed = this.#modelIds.get(key)
    return models.filter(({ id }) => this.#open.has(key) || allowed?.includes(id))
  }

  knows(ref: CallRef): boolean {
    const key = keyOf(ref)
    return this.#open.has(key) || Boolean(this.#modelIds.get(key)?.length)
  }

  lists(role: Role): boolean {
    return this.#open.has(keyOf({ role }))
  }

  /** Whether any name leads to this model. */
  reaches(modelId: string): boolean {
    return [...this.#modelIds.values()].some((ids) => ids.includes(modelId))
  }

  #allow(refs: readonly CallRef[], modelIds: readonly string[]): void {
    for (const ref of refs) this.#modelIds.set(keyOf(ref), modelIds)
  }
}

function keyOf(ref: CallRef): string {
  if ('role' in ref) return `role ${ref.role}`
  return 'id' in ref ? `id ${ref.id}` : `name ${ref.name.normalize()}`
}
