import type { Route } from '#main/store/tables/routes.ts'
import type { Named } from '#main/store/tables/tokens.ts'
import type { ModelRef } from '#shared/models.ts'

/**
 * The models that a token with a list may reach, by each name. A listed route has all its members, but gives none of them
 * by their own names. Any other route has just its listed members.
 */
export class ModelScope {
  readonly #modelIds = new Map<string, readonly string[]>()

  constructor(listed: readonly Named[], routes: readonly Route[]) {
    const ids = new Set(listed.map(({ id }) => id))
    for (const named of listed) this.#allow(named, [named.id])
    for (const route of routes) {
      this.#allow(route, ids.has(route.id) ? route.member_ids : route.member_ids.filter((id) => ids.has(id)))
    }
  }

  /** Those of its models that may answer for `ref`. No `ref` means the default. */
  narrow<Model extends { id: string }>(ref: ModelRef | undefined, models: readonly Model[]): Model[] {
    const allowed = this.#modelIds.get(keyOf(ref))
    return models.filter(({ id }) => allowed?.includes(id))
  }

  knows(ref: ModelRef | undefined): boolean {
    return Boolean(this.#modelIds.get(keyOf(ref))?.length)
  }

  /** Whether any name leads to this model. */
  reaches(modelId: string): boolean {
    return [...this.#modelIds.values()].some((ids) => ids.includes(modelId))
  }

  #allow({ id, name, is_default }: Named, modelIds: readonly string[]): void {
    for (const ref of [{ id }, { name }, ...(is_default ? [undefined] : [])]) this.#modelIds.set(keyOf(ref), modelIds)
  }
}

function keyOf(ref: ModelRef | undefined): string {
  if (!ref) return ''
  return 'id' in ref ? `id ${ref.id}` : `name ${ref.name.normalize()}`
}
