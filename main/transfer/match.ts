// Finds the models that a workspace already has for a file's entries, so that importing a file again doubles nothing.
import canonicalize from 'canonicalize'
import type { ModelFields } from '#main/models/fields.ts'
import { currentOptions } from '#main/models/fingerprint.ts'
import type { Credentials } from '#main/secrets/vault.ts'
import type { Route } from '#main/store/tables/routes.ts'
import type { ModelConfig, Provider, StoredCredentials } from '#main/store/schema.ts'
import type { RoleHolders } from '#shared/roles.ts'
import type { CheckedModel } from './check-entries.ts'

/** The workspace that is imported into, as it stands. */
export interface Destination {
  workspace: string
  providers: Provider[]
  models: ModelConfig[]
  routes: Route[]
  roles: RoleHolders
  /** Undefined where they were not opened, or cannot be. */
  credentialsOf(stored: StoredCredentials): Credentials | undefined
  isPaused(model: ModelConfig): boolean
}

/** The URL counts without its closing slash and version, which a test's suggested fix may have changed. */
function endpointOf({ kind, api_protocol, base_url, model }: ModelFields): string {
  const { origin, pathname, search } = new URL(base_url)
  return JSON.stringify([kind, api_protocol, origin, pathname.replace(/(?:\/v1(?:beta)?)*\/?$/, ''), search, model])
}

/** The group of a model that an import named: `main` for `main-2`. */
export function groupOf({ name }: ModelFields): string | undefined {
  return /^(.+)-\d+$/.exec(name)?.[1]
}

function settingsOf(fields: ModelFields): string | undefined {
  return canonicalize([currentOptions(fields), fields.temperature, fields.max_output_tokens, fields.user_facts])
}

/** Whether the file gives a model other settings, or a key that it does not have. */
export function differs({ fields, account }: CheckedModel, model: ModelConfig, destination: Destination): boolean {
  const keys = destination.credentialsOf(model)?.keys
  return (
    settingsOf(fields) !== settingsOf(model) || account.credentials.keys.some((key) => keys?.includes(key) === false)
  )
}

/**
 * An entry with a name of its own matches the model of that name, endpoint and id. A group's entries have no names, so
 * they match by endpoint and id among the models of their group, and other tools' entries among all. No model matches twice.
 */
export function matchEntries(entries: CheckedModel[], destination: Destination): Map<CheckedModel, ModelConfig> {
  const matches = new Map<CheckedModel, ModelConfig>()
  const unclaimed = new Set(destination.models)
  const byName = new Map(destination.models.map((model) => [model.name, model]))
  const byId = new Map(destination.models.map((model) => [model.id, model]))
  const byGroup = Map.groupBy(destination.models, groupOf)
  const routes = new Map(destination.routes.map((route) => [route.name, route]))

  function claim(entry: CheckedModel, model: ModelConfig | undefined): void {
    if (model && unclaimed.delete(model)) matches.set(entry, model)
  }

  for (const entry of entries) {
    const namesake = byName.get(entry.fields.name)
    const hasOwnName = !entry.spare_name && (entry.group === undefined || entry.group === entry.fields.name)
    if (hasOwnName && namesake && endpointOf(namesake) === endpointOf(entry.fields)) claim(entry, namesake)
  }

  function claimAlike(members: CheckedModel[], candidates: (ModelConfig | undefined)[]): void {
    for (const keyOf of MATCH_KEYS) {
      const alike = Map.groupBy(
        candidates.filter((model) => model !== undefined).filter((model) => unclaimed.has(model)),
        (model) => keyOf(model, destination.credentialsOf(model)?.keys[0]),
      )
      for (const entry of members)
        if (!matches.has(entry))
          claim(entry, alike.get(keyOf(entry.fields, entry.account.credentials.keys[0]))?.shift())
    }
  }

  for (const [group, members] of Map.groupBy(entries, (entry) => entry.group)) {
    if (group === undefined) continue
    const inRoute = routes.get(group)?.member_ids.map((id) => byId.get(id)) ?? []
    claimAlike(members, [...new Set([...inRoute, byName.get(group), ...(byGroup.get(group) ?? [])])])
  }
  const unnamed = entries.filter(({ spare_name }) => spare_name !== undefined)
  if (unnamed.length > 0) claimAlike(unnamed, destination.models)
  return matches
}

/** Closest first, since a group often repeats one endpoint and id with several keys. */
const MATCH_KEYS: ((fields: ModelFields, key: string | undefined) => string)[] = [
  (fields, key) => JSON.stringify([endpointOf(fields), key, settingsOf(fields)]),
  (fields, key) => JSON.stringify([endpointOf(fields), key]),
  (fields) => JSON.stringify([endpointOf(fields), settingsOf(fields)]),
  endpointOf,
]
