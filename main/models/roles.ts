import type { Changes } from '#main/events/changes.ts'
import { findProtocol } from '#main/protocols/table.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { listModels } from '#main/store/tables/model-configs.ts'
import { findRoleHolder, type RoleHolder, saveRole } from '#main/store/tables/roles.ts'
import { listRoutes } from '#main/store/tables/routes.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { ModelbayError } from '#shared/errors.ts'
import { type Role, ROLES, type RoleView } from '#shared/roles.ts'
import { invalid } from './invalid.ts'
import { obstacleToCalls } from './trust.ts'

/** A model, or a route with its members. */
interface Choice {
  name: string
  holder: RoleHolder
  models: ModelConfig[]
}

export function canSearch({ kind, api_protocol }: Pick<ModelConfig, 'kind' | 'api_protocol'>): boolean {
  return kind === 'chat' && findProtocol(api_protocol)?.has_web_search === true
}

/** The models and routes that a workspace has chosen for particular work. */
export class Roles {
  readonly #store: Store
  readonly #changes: Changes

  constructor(store: Store, changes: Changes) {
    this.#store = store
    this.#changes = changes
  }

  list(workspace: string): Promise<(RoleView & { eligible: string[] })[]> {
    return this.#store.read(async (db) => {
      const eligible = (await listChoices(db, workspace)).filter(isEligible).map(({ name }) => name)
      const viewOf = async (role: Role): Promise<RoleView & { eligible: string[] }> => {
        const name = (await findRoleHolder(db, workspace, role))?.name ?? null
        return { role, name, in_service: name !== null && eligible.includes(name), eligible }
      }
      return Promise.all(ROLES.map(viewOf))
    })
  }

  /** Null leaves the role unset. */
  async set(workspace: string, role: Role, name: string | null): Promise<RoleView> {
    const chosen = await this.#store.write(async (db) => {
      const choices = await listChoices(db, workspace)
      const choice =
        name === null ? undefined : requireEligible(choices.find((other) => other.name === name.normalize()))
      await saveRole(db, workspace, role, choice?.holder)
      return choice
    })
    this.#changes.announce('models')
    return { role, name: chosen?.name ?? null, in_service: chosen !== undefined }
  }
}

async function listChoices(db: Db, workspace: string): Promise<Choice[]> {
  await requireWorkspace(db, workspace)
  const models = await listModels(db, workspace)
  const byId = new Map(models.map((model) => [model.id, model]))
  const routes = (await listRoutes(db, workspace)).map(({ id, name, member_ids }) => ({
    name,
    holder: { model_id: null, route_id: id },
    models: member_ids.flatMap((member) => byId.get(member) ?? []),
  }))
  return [
    ...models.map((model) => ({ name: model.name, holder: { model_id: model.id, route_id: null }, models: [model] })),
    ...routes,
  ]
}

function isEligible({ models }: Choice): boolean {
  return models.some((model) => canSearch(model) && !obstacleToCalls(model))
}

function requireEligible(choice: Choice | undefined): Choice {
  if (!choice) throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { field: 'name' })
  if (!choice.models.some(canSearch)) throw invalid('name', 'cannot_search')
  if (!isEligible(choice)) throw new ModelbayError('MODEL_CONFIG_DISABLED', { field: 'name' })
  return choice
}
