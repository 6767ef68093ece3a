// Decides what a file changes in a workspace. The preview and the import use the same plan.
import { randomUUID } from 'node:crypto'
import { readName } from '#main/models/names.ts'
import { MAX_MEMBERS } from '#main/models/routes.ts'
import { created, edited } from '#main/models/transitions.ts'
import { survivingDefault } from '#main/store/upgrade/repair-defaults.ts'
import type { Route } from '#main/store/tables/routes.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { RoleHolders } from '#shared/roles.ts'
import type { ImportReport, LeftOut } from '#shared/transfer.ts'
import type { Checked, CheckedModel, ListedProvider } from './check-entries.ts'
import { type Contents, fault, labelOf, leftOut, listAt, type RouteEntry, type VariableUse } from './contents.ts'
import { type Arrival, planRoles } from './import-roles.ts'
import { type Destination, differs, groupOf, matchEntries } from './match.ts'
import { type PlannedProvider, ProviderPlanner } from './plan-providers.ts'

export interface Plan {
  providers: PlannedProvider[]
  models: ModelConfig[]
  /** Models whose name passes to their group's new route. */
  renamed: { before: ModelConfig; after: ModelConfig }[]
  /** `before` is given for a route that the workspace has already. */
  routes: {
    name: string
    members: ModelConfig[]
    before?: { id: string; members: ModelConfig[] }
    is_default: boolean
  }[]
  roles: ImportReport['roles']
  variables: ImportReport['variables']
  skipped: LeftOut[]
  notes: LeftOut[]
}

export function planImport(
  destination: Destination,
  checked: Checked,
  { routes, roles = {} }: Pick<Contents, 'routes' | 'roles'>,
): Plan {
  const planner = new Planner(destination, checked, routes)
  const modelsOf = Map.groupBy(checked.models, ({ account }) => account)
  for (const provider of checked.providers) planner.addProvider(provider, modelsOf.get(provider) ?? [])
  const claims = checked.models.flatMap((entry) => {
    const model = planner.orSkip(entry.fields.name, () => planner.addModel(entry))
    return model?.enabled && entry.legacy?.is_default ? [{ ...entry.legacy, model }] : []
  })
  const chosen = survivingDefault(claims)
  if (chosen) chosen.model.is_default = planner.claimDefault()
  for (const route of planner.routes) planner.orSkip(route.label, () => planner.addRoute(route))
  planner.addRoles(roles)
  return planner.finish()
}

class Planner {
  /** The file's routes, and one for each group that has shrunk to a single entry. */
  readonly routes: RouteEntry[]
  readonly #destination: Destination
  readonly #matches: Map<CheckedModel, ModelConfig>
  readonly #providers: ProviderPlanner
  readonly #plan: Omit<Plan, 'providers' | 'variables'> = {
    models: [],
    renamed: [],
    routes: [],
    roles: [],
    skipped: [],
    notes: [],
  }
  readonly #variables = new Map<string, Plan['variables'][number]>()
  readonly #savedModels: Map<string, ModelConfig>
  readonly #savedNames: Set<string>
  /** By name. Each is removed once the file's route of that name has been planned. */
  readonly #savedRoutes: Map<string, Route>
  /** By the names that the file's routes use. */
  readonly #arrived = new Map<string, ModelConfig>()
  readonly #arrivedRoutes = new Map<string, ModelConfig[]>()
  readonly #taken: Set<string>
  readonly #namesInFile: Set<unknown>
  readonly #lastNumbers = new Map<string, number>()
  readonly #now = new Date().toISOString()
  #hasDefault: boolean

  constructor(destination: Destination, checked: Checked, routes: RouteEntry[]) {
    this.routes = [...routes]
    this.#destination = destination
    this.#matches = matchEntries(checked.models, destination)
    this.#providers = new ProviderPlanner(destination, checked, this.#matches)
    this.#hasDefault = destination.roles.main !== undefined
    this.#savedModels = new Map(destination.models.map((model) => [model.id, model]))
    this.#savedNames = new Set(destination.models.map(({ name }) => name))
    this.#savedRoutes = new Map(destination.routes.map((route) => [route.name, route]))
    this.#taken = new Set([...this.#savedNames, ...this.#savedRoutes.keys()])
    const named = checked.models.filter(({ group, fields }) => group === undefined || group === fields.name)
    this.#namesInFile = new Set([...named.map(({ fields }) => fields.name), ...routes.map(({ name }) => name)])
  }

  orSkip<Added>(label: string, add: () => Added): Added | undefined {
    try {
      return add()
    } catch (error) {
      this.#plan.skipped.push(leftOut(label, error))
      return undefined
    }
  }

  finish(): Plan {
    const { planned, notes } = this.#providers
    const variables = [...this.#variables.values()]
    return { ...this.#plan, providers: planned, variables, notes: [...notes, ...this.#plan.notes] }
  }

  /** False where the workspace has a default already, which an import never replaces. */
  claimDefault(): boolean {
    const isFree = !this.#hasDefault
    this.#hasDefault = true
    return isFree
  }

  addProvider(listed: ListedProvider, models: CheckedModel[]): void {
    const found = this.#providers.find(listed, listed.base_urls)
    const isHere = found !== undefined || this.#providers.recognise(listed).length > 0
    const isNeeded = models.length > 0 ? models.some(({ fields }) => !this.#taken.has(fields.name)) : !isHere
    const changes = isNeeded || (found !== undefined && this.#providers.fills(listed, found))
    const planned = changes ? this.#providers.place(listed, listed.base_urls) : found
    if (!changes && (found ? models.length === 0 : isHere))
      this.#plan.skipped.push(leftOut(listed.name, fault('name', found ? 'already_here' : 'provider_differs')))
    if (!planned) return

    const { provider, source } = planned
    // An automatic provider exists only for its models, so one without any is not automatic.
    if (models.length === 0 && !planned.before) provider.automatic = false
    // Unset variables do not matter to a provider that keeps its stored keys.
    const needsValues = source === listed || provider.key_status === 'missing'
    this.#reportVariables(
      provider.name,
      listed.variables.filter(({ is_set }) => (is_set ? changes : needsValues)),
    )
    if (changes || needsValues) this.#plan.notes.push(...listed.notes.map((note) => leftOut(provider.name, note)))
  }

  /** Gives the model, if it is a new one. */
  addModel(entry: CheckedModel): ModelConfig | undefined {
    const { fields, group, account, legacy, notes, variables = [] } = entry
    const match = this.#matches.get(entry)
    const isLastOfGroup = group === fields.name && this.#isContinued(group, match ? [match] : [], true)
    if (isLastOfGroup) this.routes.push({ label: group, name: group, members: [group], is_group: true })
    if (match) {
      this.#arrived.set(fields.name, match)
      const reason = differs(entry, match, this.#destination) ? 'model_differs' : 'already_here'
      this.#plan.skipped.push(leftOut(match.name, fault('name', reason)))
      return undefined
    }

    const isNumbered = group !== undefined && (group !== fields.name || isLastOfGroup)
    const name = isNumbered ? this.#nextName(group) : this.#ownName(entry)
    if (this.#taken.has(name)) throw fault('name', 'name_kept')
    const { provider } = this.#providers.place(account, { [fields.api_protocol]: fields.base_url })
    const identity = { id: randomUUID(), tenant_id: this.#destination.workspace, provider_id: provider.id }
    const model = { ...created(identity, { ...fields, name }, provider, this.#now), provider: provider.name }
    if (legacy && model.key_status === 'set') Object.assign(model, { trust_status: 'legacy_trusted', enabled: true })
    this.#taken.add(name)
    this.#arrived.set(fields.name, model)
    this.#plan.models.push(model)
    this.#reportVariables(provider.name, variables)
    this.#plan.notes.push(...notes.map((note) => leftOut(name, note)))
    return model
  }

  addRoute(route: RouteEntry): void {
    const name = readName(route.name)
    const saved = this.#savedRoutes.get(name)
    const before = this.#membersOf(name)
    const { members: brought, notes } = this.#findMembers(route, before)
    // A group that had one entry was imported as a model under the group's name.
    const namesake = brought.find((model) => model.name === name && this.#savedModels.has(model.id))
    const mayUseName =
      !this.#taken.has(name) || this.#isContinued(name, brought, route.is_group) || (route.is_group && namesake)
    if (!mayUseName) throw fault('name', 'name_kept')
    if (brought.length === 0) {
      const isPaused = notes.some(({ details }) => details.reason === 'member_paused')
      throw fault('members', isPaused ? 'route_paused' : 'route_left_empty')
    }

    const members = [...brought]
    // An entry that could not be read may be one of the present members, so in that case no member is removed.
    const isWhole = notes.length === 0
    for (const [position, model] of before.entries()) {
      if (brought.includes(model)) continue
      const leaves = isWhole && this.#wasImportedFor(name, model)
      if (!leaves) members.splice(position, 0, model)
      notes.push(fault('members', leaves ? 'member_removed' : 'member_stays', { name: model.name }))
    }
    if (members.length > MAX_MEMBERS) throw fault('members', 'route_size', { max: MAX_MEMBERS })
    this.#savedRoutes.delete(name)
    this.#arrivedRoutes.set(name, members)
    if (members.length === before.length && members.every((model, position) => model === before[position]))
      throw fault('name', 'already_here')

    if (namesake) {
      const after = edited(namesake, { ...namesake, name: this.#nextName(name) }, undefined, this.#now)
      this.#taken.add(after.name)
      this.#plan.renamed.push({ before: namesake, after })
      members[members.indexOf(namesake)] = after
      notes.push(fault('name', 'model_renamed', { name: after.name }))
    }
    this.#taken.add(name)
    const is_default = !saved && route.is_default === true && this.claimDefault()
    if (!saved && route.is_default && !is_default) notes.push(fault('is_default', 'default_kept'))
    this.#plan.routes.push({ name, members, before: saved && { id: saved.id, members: before }, is_default })
    this.#plan.notes.push(...notes.map((note) => leftOut(name, note)))
  }

  addRoles(wanted: RoleHolders): void {
    const { models, routes } = this.#plan
    const saved = this.#destination.roles
    const main = [...models, ...routes].find(({ is_default }) => is_default)?.name ?? saved.main
    const destination = { ...this.#destination, roles: { ...saved, main } }
    const { roles, notes } = planRoles(wanted, destination, (name) => this.#arrivalOf(name))
    this.#plan.roles = roles
    this.#plan.notes.push(...notes)
  }

  #arrivalOf(name: string): Arrival | undefined {
    const members = this.#arrivedRoutes.get(name)
    if (members) return { name, models: members }
    const arrived = this.#arrived.get(name)
    const model = this.#plan.renamed.find(({ before }) => before === arrived)?.after ?? arrived
    return model && { name: model.name, models: [model] }
  }

  #reportVariables(provider: string, uses: VariableUse[]): void {
    for (const use of uses) this.#variables.set(`${provider}\n${use.name}`, { ...use, provider })
  }

  #findMembers(route: RouteEntry, present: ModelConfig[]): { members: ModelConfig[]; notes: ModelbayError[] } {
    const members = new Set<ModelConfig>()
    const notes: ModelbayError[] = []
    for (const member of listAt('members', route.members)) {
      const model = typeof member === 'string' ? this.#arrived.get(member.trim().normalize()) : undefined
      if (model?.kind !== 'chat') notes.push(fault('members', 'member_left_out', { name: labelOf(member) }))
      else if (present.includes(model) || !this.#destination.isPaused(model)) members.add(model)
      else notes.push(fault('members', 'member_paused', { name: model.name }))
    }
    return { members: [...members], notes }
  }

  #membersOf(route: string): ModelConfig[] {
    return this.#savedRoutes.get(route)?.member_ids.flatMap((id) => this.#savedModels.get(id) ?? []) ?? []
  }

  /** Whether the workspace's route is an earlier state of the file's, and not another that merely has its name. */
  #isContinued(route: string, brought: ModelConfig[], isGroup = false): boolean {
    return this.#membersOf(route).some(
      (model) => brought.includes(model) || (isGroup && this.#wasImportedFor(route, model)),
    )
  }

  /** An import numbers a group from 1, which tells its models from names such as `gpt-4` and `gpt-5`. */
  #wasImportedFor(group: string, model: ModelConfig): boolean {
    return groupOf(model) === group && this.#savedNames.has(`${group}-1`)
  }

  #ownName({ fields: { name }, spare_name }: CheckedModel): string {
    if (spare_name === undefined || !this.#taken.has(name)) return name
    const isFree = !this.#taken.has(spare_name) && !this.#namesInFile.has(spare_name)
    return isFree ? readName(spare_name) : this.#nextName(spare_name)
  }

  #nextName(group: string): string {
    for (let nth = (this.#lastNumbers.get(group) ?? 0) + 1; ; nth++) {
      const name = `${group}-${nth}`
      if (this.#taken.has(name) || this.#namesInFile.has(name)) continue
      this.#lastNumbers.set(group, nth)
      return readName(name)
    }
  }
}
