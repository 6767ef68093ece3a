import type { Changes } from '#main/events/changes.ts'
import { findProtocol } from '#main/protocols/table.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { findModel, listMembers, listModels } from '#main/store/tables/model-configs.ts'
import { awaitedIn, findStoredRole, holderIn, type RoleHolder, saveRole } from '#main/store/tables/roles.ts'
import { refuseIfPaused } from '#main/store/tables/rollouts.ts'
import { findRoute, listRoutes, type Route } from '#main/store/tables/routes.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelRef } from '#shared/models.ts'
import { type Role, type RoleChoices, ROLES, type RoleView } from '#shared/roles.ts'
import { invalid } from './invalid.ts'
import { obstacleToCalls } from './trust.ts'

/** A model, or a route with its members. */
export interface Choice {
  name: string
  is_default: boolean
  holder: RoleHolder
  models: ModelConfig[]
}

export function canSearch({ kind, api_protocol }: Pick<ModelConfig, 'kind' | 'api_protocol'>): boolean {
  return kind === 'chat' && findProtocol(api_protocol)?.has_web_search === true
}

export function suits(role: Role, model: ModelConfig): boolean {
  return role === 'search' ? canSearch(model) : model.kind === 'chat'
}

interface DefaultMaker {
  makeDefault(workspace: string, ref: ModelRef): Promise<unknown>
}

interface RolesParts {
  store: Store
  changes: Changes
  models: DefaultMaker
  routes: DefaultMaker
}

/** The models and routes that a workspace has chosen for particular work. */
export class Roles {
  readonly #parts: RolesParts

  constructor(parts: RolesParts) {
    this.#parts = parts
  }

  list(workspace: string): Promise<RoleChoices[]> {
    return this.#parts.store.read(async (db) => {
      const choices = await listChoices(db, workspace)
      const serving = choices.map(({ name, models }) => ({
        name,
        models: models.filter((model) => !obstacleToCalls(model)),
      }))
      const viewOf = async (role: Role): Promise<RoleChoices> => {
        const eligible = serving
          .filter(({ models }) => models.some((model) => suits(role, model)))
          .map(({ name }) => name)
        const stored = await findStoredRole(db, workspace, role)
        const name = role === 'main' ? (choices.find(({ is_default }) => is_default)?.name ?? null) : holderIn(stored)
        return {
          role,
          name,
          in_service: name !== null && eligible.includes(name),
          awaited: awaitedIn(stored),
          eligible,
        }
      }
      return Promise.all(ROLES.map(viewOf))
    })
  }

  /** Null leaves the role unset, which `main` refuses. */
  async set(workspace: string, role: Role, name: string | null): Promise<RoleView> {
    await (role === 'main' ? this.#makeDefault(workspace, name) : this.#save(workspace, role, name))
    return { role, name: name?.normalize() ?? null, in_service: name !== null, awaited: null }
  }

  async #makeDefault(workspace: string, name: string | null): Promise<void> {
    if (name === null) throw invalid('name', 'main_role_needed')
    const { store, models, routes } = this.#parts
    const isRoute = await store.read((db) => findRoute(db, workspace, { name }))
    await (isRoute ? routes : models).makeDefault(workspace, { name })
  }

  async #save(workspace: string, role: Role, name: string | null): Promise<void> {
    await this.#parts.store.write(async (db) => {
      await requireWorkspace(db, workspace)
      await saveRole(db, workspace, role, name === null ? undefined : await requireEligible(db, workspace, role, name))
    })
    this.#parts.changes.announce('models')
  }
}

export async function findChoice(db: Db, workspace: string, ref: ModelRef): Promise<Choice | undefined> {
  const model = await findModel(db, workspace, ref)
  if (model) return choiceOf(model)
  const route = await findRoute(db, workspace, ref)
  return route && routeChoiceOf(route, await listMembers(db, route))
}

/** Those of its models that could do the role's work, in service or not. Throws if there are none. */
function requireSuited({ models }: Choice, role: Role): ModelConfig[] {
  const suited = models.filter((model) => suits(role, model))
  if (suited.length > 0) return suited
  if (role === 'search') throw invalid('name', 'cannot_search')
  if (models.length === 0) throw new ModelbayError('MODEL_CONFIG_DISABLED', { reason: 'route_out_of_service' })
  throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { field: 'name', reason: 'needs_chat_model' })
}

async function requireEligible(db: Db, workspace: string, role: Role, name: string): Promise<RoleHolder> {
  const choice = await findChoice(db, workspace, { name })
  if (!choice) throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { field: 'name' })
  const obstacles = requireSuited(choice, role).map((model) => obstacleToCalls(model))
  const [obstacle] = obstacles
  if (obstacle && obstacles.every(Boolean)) throw new ModelbayError(obstacle, { field: 'name' })
  if (holderIn(await findStoredRole(db, workspace, role)) !== choice.name) {
    await refuseIfPaused(db, workspace, choice.models, 'name')
  }
  return choice.holder
}

async function listChoices(db: Db, workspace: string): Promise<Choice[]> {
  await requireWorkspace(db, workspace)
  const models = await listModels(db, workspace)
  const byId = new Map(models.map((model) => [model.id, model]))
  const routes = (await listRoutes(db, workspace)).map((route) =>
    routeChoiceOf(
      route,
      route.member_ids.flatMap((member) => byId.get(member) ?? []),
    ),
  )
  return [...routes, ...models.map(choiceOf)]
}

function choiceOf(model: ModelConfig): Choice {
  const { id, name, is_default } = model
  return { name, is_default, holder: { model_id: id, route_id: null }, models: [model] }
}

function routeChoiceOf({ id, name, is_default }: Route, models: ModelConfig[]): Choice {
  return { name, is_default, holder: { model_id: null, route_id: id }, models }
}
