import { listModels } from '#main/store/tables/model-configs.ts'
import { findStoredRole, holderIn } from '#main/store/tables/roles.ts'
import { listRoutes } from '#main/store/tables/routes.ts'
import type { Db } from '#main/store/schema.ts'
import { listTokens } from '#main/store/tables/tokens.ts'
import type { Dependents } from '#shared/models.ts'
import { obstacleToCalls } from './trust.ts'

/** What would be affected if all the models and routes with these ids were deleted, or left service. */
export async function dependentsOf(db: Db, workspace: string, ids: ReadonlySet<string>): Promise<Dependents> {
  const models = await listModels(db, workspace)
  const routes = await listRoutes(db, workspace)
  const tokens = await listTokens(db, workspace)
  const fast = holderIn(await findStoredRole(db, workspace, 'fast'))
  const search = holderIn(await findStoredRole(db, workspace, 'search'))

  const stillServing = new Set(
    models.filter((model) => !ids.has(model.id) && !obstacleToCalls(model)).map(({ id }) => id),
  )
  const affected = routes.filter(({ member_ids }) => member_ids.some((id) => ids.has(id)))
  const { working = [], failing = [] } = Object.groupBy(affected, ({ member_ids }) =>
    member_ids.some((id) => stillServing.has(id)) ? 'working' : 'failing',
  )
  const leaving = [...models, ...routes].filter(({ id }) => ids.has(id))
  const unanswered = new Set(namesOf([...leaving, ...failing]))
  return {
    default_model: namesOf([...leaving, ...failing].filter(({ is_default }) => is_default)),
    fast_model: fast && unanswered.has(fast) ? [fast] : [],
    search_model: search && unanswered.has(search) ? [search] : [],
    failing_routes: namesOf(failing),
    working_routes: namesOf(working),
    tokens: namesOf(
      tokens.filter(({ fallback, maps }) =>
        [fallback, ...maps.map(({ target }) => target)].some((name) => name !== null && unanswered.has(name)),
      ),
    ),
  }
}

function namesOf(named: { name: string }[]): string[] {
  return named.map(({ name }) => name)
}
