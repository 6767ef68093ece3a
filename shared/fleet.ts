// Working with many models: pools, bulk work, routes and workspaces.
import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { ErrorInfo } from './errors.ts'
import { byId, fields, inWorkspace } from './inputs.ts'
import type { ModelView } from './models.ts'
import { settingsSchema } from './settings.ts'
import type { Capability } from './verification.ts'

/** What this process has learned about one key of a pool. */
export interface KeyState {
  state: 'ready' | 'cooling' | 'refused'
  /** When it will be tried again. */
  until: string | null
}

export interface PastTest {
  attempt_id: string
  tested_at: string
  /** False where a security field has changed since. */
  current: boolean
  capabilities: Capability[]
}

export interface BulkOutcome {
  done: number
  refused: { id: string; name: string; error: ErrorInfo }[]
}

export interface RouteView {
  id: string
  name: string
  /** In order. */
  members: Pick<ModelView, 'id' | 'name' | 'api_protocol' | 'in_service'>[]
  /** At least one member is. */
  in_service: boolean
  is_default: boolean
}

export interface WorkspaceView {
  name: string
  models: number
}

/** What is deleted with a workspace. Routes and tokens are given by name, since other apps depend on them. */
export interface WorkspaceContents {
  models: number
  routes: string[]
  tokens: string[]
  suites: string[]
  conversations: number
  calls: number
}

export interface ExpiringCalls {
  calls: number
  /** They began before this time. */
  before: string
}

/** Changes announce the `models` topic. */
export const fleetContract = {
  /** One that is refused does not stop the others. */
  applyToMany: oc
    .input(inWorkspace.extend({ ids: z.array(z.string()), action: z.enum(['enable', 'disable', 'remove']) }))
    .output(type<BulkOutcome>()),
  /** Newest first, and at most 50. */
  history: oc.input(byId).output(type<PastTest[]>()),
}

/** Changes announce the `models` topic. */
export const routesContract = {
  list: oc.input(inWorkspace).output(type<RouteView[]>()),
  /** Members are names of chat models. With an id it changes, and perhaps renames, that route; without, it adds one. */
  save: oc
    .input(inWorkspace.extend({ id: z.string().optional(), route: fields<{ name: string; members: string[] }>() }))
    .output(type<RouteView>()),
  /** It must be in service. It takes over from the default model, if there is one. */
  makeDefault: oc.input(byId).output(type<RouteView>()),
  remove: oc.input(byId).output(type<RouteView>()),
}

/** Changes announce the `workspaces` topic. */
export const workspacesContract = {
  list: oc.output(type<WorkspaceView[]>()),
  create: oc.input(z.object({ name: z.string() })).output(type<WorkspaceView>()),
  contents: oc.input(z.object({ name: z.string() })).output(type<WorkspaceContents>()),
  /** The calls of all workspaces that this retention would delete now. */
  expiringCalls: oc.input(settingsSchema.pick({ retention_days: true })).output(type<ExpiringCalls>()),
  /** One that holds models goes only with `force`, and then with all that is in it. `default` stays. */
  remove: oc
    .input(z.object({ name: z.string(), force: z.boolean().optional() }))
    .output(type<WorkspaceView & WorkspaceContents>()),
}
