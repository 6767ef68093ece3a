// Writes the chosen accounts as one import, in which no two sources' names collide.
import { stemOf } from '#main/models/names.ts'
import type { RouteEntry } from '#main/transfer/contents.ts'
import { ROLE_NAMES, ROLES } from '#shared/roles.ts'
import { type Account, freeName, modelsOf } from './accounts.ts'
import { isSmall } from './choose-models.ts'
import type { Discovery } from './discovery.ts'
import type { Additions } from './tasks.ts'

type Routing = NonNullable<Discovery['routing']>

interface Workspace {
  /** Of its models and routes. */
  names: string[]
  has_default: boolean
}

/** Roles are guessed only for models that are tested at once, since a guess that waits would keep out a tool's own. */
export function additionsFor(accounts: Account[], workspace: Workspace, willTest: boolean): Additions {
  const additions: Additions = { providers: [], models: [], routes: [] }
  const taken = new Set([...workspace.names, ...Object.values(ROLE_NAMES)])
  /** For each file, what its names have become. */
  const renamed = new Map<Routing, Map<unknown, string>>()
  let inferred: Additions['roles']

  for (const account of accounts) {
    const { key_status, credentials, preset, connection } = account.first
    const models = modelsOf(account).map(({ model, names, saved }) => {
      const name = saved?.name ?? freeName([model.name, `${account.name}/${model.model}`].map(stemOf), taken)
      for (const [{ routing }, own] of names)
        if (routing) renamed.set(routing, (renamed.get(routing) ?? new Map<unknown, string>()).set(own, name))
      // A model that already exists is included unchanged, so that routes and roles can name it.
      const { kind = model.kind ?? 'chat', api_protocol, base_url } = saved ?? model
      return { ...model, name, kind, api_protocol, base_url }
    })
    // Only a listed provider can have a preset, which is how a local server's models are known to be free.
    const isListed = preset !== undefined && models.every(({ base_url }) => base_url === connection.base_url)
    const base_urls = Object.fromEntries(models.map(({ api_protocol, base_url }) => [api_protocol, base_url]))
    if (isListed) additions.providers.push({ name: account.name, preset, base_urls, no_key: true })
    const access = { ...credentials, no_key: key_status === 'none' }
    const [price_multiplier] = account.discoveries.flatMap((one) => one.price_multiplier ?? []).filter((by) => by !== 1)
    for (const model of models)
      additions.models.push(
        isListed
          ? { input: model, provider: account.name }
          : { input: { ...model, ...access }, provider_name: account.name, price_multiplier },
      )

    const [main, ...others] = key_status === 'missing' ? [] : models.filter(({ kind }) => kind === 'chat')
    if (main && willTest) inferred ??= { main: main.name, fast: others.find(({ model }) => isSmall(model))?.name }
  }

  const stated = [...renamed].map(([{ routes, roles }, names]) => {
    for (const route of routes) additions.routes.push(...renameRoute(route, names, additions.routes))
    return Object.fromEntries(ROLES.flatMap((role) => (names.has(roles[role]) ? [[role, names.get(roles[role])]] : [])))
  })
  // A workspace that is in use keeps its roles, even those that it has left to follow the default.
  if (!workspace.has_default) additions.roles = stated.find(({ main }) => main) ?? inferred
  return additions
}

/** Nothing if none of its members was chosen, or another file has a route of its name. */
function renameRoute(route: RouteEntry, names: Map<unknown, string>, earlier: RouteEntry[]): RouteEntry[] {
  const members = (Array.isArray(route.members) ? route.members : []).flatMap((member) => names.get(member) ?? [])
  if (members.length === 0 || typeof route.name !== 'string' || earlier.some(({ name }) => name === route.name))
    return []
  names.set(route.name, route.name)
  return [{ ...route, members }]
}
