// Decides what a file adds to a workspace. The preview and the import both ask here.
import { randomUUID } from 'node:crypto'
import { MAX_MEMBERS } from '#main/models/routes.ts'
import { readName } from '#main/models/names.ts'
import { changesEndpoint, created } from '#main/models/transitions.ts'
import { survivingDefault } from '#main/store/repair-defaults.ts'
import { isAt, type Place, placeOf } from '#main/store/rollouts.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { LeftOut } from '#shared/transfer.ts'
import type { Checked } from './check-entries.ts'
import { fault, labelOf, leftOut, listAt, type RouteEntry } from './contents.ts'

export interface Destination {
  workspace: string
  models: ModelConfig[]
  route_names: string[]
  paused: Place[]
}

export interface Plan {
  models: ModelConfig[]
  routes: { name: string; members: ModelConfig[] }[]
  skipped: LeftOut[]
  notes: LeftOut[]
}

export function planImport(destination: Destination, models: Checked[], routes: RouteEntry[]): Plan {
  const plan: Plan = { models: [], routes: [], skipped: [], notes: [] }
  const existing = new Map(destination.models.map((model) => [model.name, model]))
  const taken = new Set([...existing.keys(), ...destination.route_names])
  /** By the names that the file's routes use. */
  const arrived = new Map<string, ModelConfig>()
  const now = new Date().toISOString()

  function requireFree(name: string): void {
    if (taken.has(name)) throw fault('name', 'name_kept')
  }

  function isPaused(model: ModelConfig): boolean {
    return destination.paused.some((place) => isAt(place, placeOf(model)))
  }

  function addModel({ fields, credentials, legacy, notes }: Checked): ModelConfig {
    const namesake = existing.get(fields.name)
    // A route may use a model that an earlier import brought, but not another that merely has its name.
    if (namesake && !changesEndpoint(namesake, fields)) arrived.set(fields.name, namesake)
    requireFree(fields.name)
    const model = created({ id: randomUUID(), tenant_id: destination.workspace }, fields, credentials, now)
    if (legacy && model.key_status === 'set') Object.assign(model, { trust_status: 'legacy_trusted', enabled: true })
    taken.add(model.name)
    arrived.set(model.name, model)
    plan.models.push(model)
    plan.notes.push(...notes.map((note) => leftOut(model.name, note)))
    return model
  }

  function addRoute(route: RouteEntry): void {
    const name = readName(route.name)
    requireFree(name)
    const members = new Set<ModelConfig>()
    const notes: LeftOut[] = []
    for (const member of listAt('members', route.members)) {
      const model = typeof member === 'string' ? arrived.get(member.trim().normalize()) : undefined
      const isChat = model?.kind === 'chat'
      if (isChat && !isPaused(model)) members.add(model)
      else {
        const reason = isChat ? 'member_paused' : 'member_left_out'
        notes.push(leftOut(name, fault('members', reason, { name: labelOf(member) })))
      }
    }
    if (members.size === 0) {
      throw fault(
        'members',
        notes.some(({ error }) => error.reason === 'member_paused') ? 'route_paused' : 'route_left_empty',
      )
    }
    if (members.size > MAX_MEMBERS) throw fault('members', 'route_size', { max: MAX_MEMBERS })
    taken.add(name)
    plan.routes.push({ name, members: [...members] })
    plan.notes.push(...notes)
  }

  function orSkip<Added>(label: string, add: () => Added): Added | undefined {
    try {
      return add()
    } catch (error) {
      plan.skipped.push(leftOut(label, error))
      return undefined
    }
  }

  const claims = models.flatMap((entry) => {
    const model = orSkip(entry.fields.name, () => addModel(entry))
    return model?.enabled && entry.legacy?.is_default ? [{ ...entry.legacy, model }] : []
  })
  const chosen = survivingDefault(claims)
  if (chosen && !destination.models.some(({ is_default }) => is_default)) chosen.model.is_default = true
  for (const route of routes) orSkip(route.label, () => addRoute(route))
  return plan
}
