// Everything that the window can ask of the core, over a MessagePort on the desktop and over HTTP in a browser.
// A failure arrives as an ORPCError whose `data` is an ErrorInfo.
import { type ContractRouterClient, oc, type } from '@orpc/contract'
import { z } from 'zod'
import { activityContract } from './activity.ts'
import { backupsContract } from './backups.ts'
import { balancesContract } from './balances.ts'
import { captureContract } from './capture.ts'
import { connectionsContract } from './connections.ts'
import type { Preset, ProtocolInfo } from './catalog.ts'
import type { CostTotal } from './costs.ts'
import type { DebugRecord, ErrorInfo } from './errors.ts'
import { filesContract } from './files.ts'
import { finderContract } from './finder.ts'
import { fleetContract, routesContract, workspacesContract } from './fleet.ts'
import { gatewayContract } from './gateway.ts'
import { healthContract } from './health.ts'
import { aPage, byId, fields, inWorkspace } from './inputs.ts'
import { inspectionsContract } from './inspection.ts'
import { jobsContract, type JobView } from './jobs.ts'
import { mendsContract } from './mends.ts'
import type { Dependents, ModelPatch, ModelPreview, ModelView, NewModel } from './models.ts'
import type { AssistantBlock, Reply } from './neutral.ts'
import { networkContract } from './network.ts'
import { playgroundContract } from './playground.ts'
import { providersContract } from './providers.ts'
import { rolesContract } from './roles.ts'
import type { KeyStorage, Settings } from './settings.ts'
import { suitesContract } from './suites.ts'
import { transferContract } from './transfer.ts'
import { OPTIONAL_PROBES, type ProbeDebugRecord, type VerificationRun } from './verification.ts'

/** What to read again. `store` means that another process wrote, so anything stored may have changed. */
export type Topic =
  | 'store'
  | 'models'
  | 'settings'
  | 'verification'
  | 'jobs'
  | 'replies'
  | 'backups'
  | 'transfer'
  | 'conversations'
  | 'suites'
  | 'workspaces'
  | 'keys'
  | 'activity'
  | 'health'
  | 'gateway'

export type AppEvent = { type: 'changed'; topic: Topic }

export interface About {
  version: string
  data_folder: string
  key_storage: KeyStorage
  has_file_dialog: boolean
}

/** The latest quick reply of a model, kept by the core so that it outlives the page. */
export interface QuickReply {
  prompt: string
  status: 'running' | 'completed' | 'failed' | 'cancelled'
  content: AssistantBlock[]
  reply: Reply | null
  cost?: CostTotal
  error: ErrorInfo | null
  debug: DebugRecord | null
}

/** A half-filled form, with `id` when it edits a saved model. */
const aDraft = inWorkspace.extend({ id: z.string().optional(), draft: fields<Partial<NewModel>>() })
const changesModel = oc.input(byId).output(type<ModelView>())

export const contract = {
  about: oc.output(type<About>()),
  /** The one long-lived call. It begins with `store`, so a page that reconnects misses nothing. */
  events: oc.output(type<AsyncIteratorObject<AppEvent>>()),
  protocols: oc.output(type<ProtocolInfo[]>()),
  presets: oc.output(type<(Preset & { key_variable_is_set: boolean })[]>()),
  network: networkContract,
  backups: backupsContract,
  files: filesContract,
  playground: playgroundContract,
  providers: providersContract,
  balances: balancesContract,
  mends: mendsContract,
  jobs: jobsContract,
  inspections: inspectionsContract,
  suites: suitesContract,
  fleet: fleetContract,
  routes: routesContract,
  roles: rolesContract,
  workspaces: workspacesContract,
  transfer: transferContract,
  finder: finderContract,
  activity: activityContract,
  capture: captureContract,
  connections: connectionsContract,
  health: healthContract,
  gateway: gatewayContract,
  settings: {
    get: oc.output(type<Settings>()),
    update: oc.input(fields<Partial<Settings>>()).output(type<Settings>()),
  },
  models: {
    list: oc.input(aPage).output(type<ModelView[]>()),
    create: oc.input(inWorkspace.extend({ model: fields<NewModel>() })).output(type<ModelView>()),
    /** Adds a model that is the one with `id` after `patch`, credentials included. The original stays as it is. */
    createCopy: oc.input(byId.extend({ patch: fields<ModelPatch>() })).output(type<ModelView>()),
    edit: oc.input(byId.extend({ patch: fields<ModelPatch>() })).output(type<ModelView>()),
    preview: oc.input(aDraft).output(type<ModelPreview>()),
    /** The endpoint's own list, for a form that has a protocol, a Base URL and its credentials. */
    discover: oc.input(aDraft).output(type<{ id: string }[]>()),
    /** The ids are those of models or routes. */
    dependents: oc.input(inWorkspace.extend({ ids: z.array(z.string()) })).output(type<Dependents>()),
    enable: changesModel,
    disable: changesModel,
    makeDefault: changesModel,
    remove: changesModel,
  },
  verification: {
    /** Returns once the attempt has begun; `runs` has its progress. */
    start: oc
      .input(byId.extend({ activate: z.boolean(), with: z.array(z.enum(OPTIONAL_PROBES)).optional() }))
      .output(type<void>()),
    /** Test and replace: the saved model keeps serving, and only a pass commits the edit. Reported as `start` is. */
    replace: oc.input(byId.extend({ patch: fields<ModelPatch>() })).output(type<void>()),
    /** A job that tests eight models at once for each provider, and one at a time on loopback. `enable` puts those that pass in service. */
    startMany: oc
      .input(inWorkspace.extend({ ids: z.array(z.string()), enable: z.boolean().optional() }))
      .output(type<JobView>()),
    stop: oc.input(byId).output(type<void>()),
    /** What the endpoint said to the failed probes of the last run. It is held in memory only. */
    debug: oc.input(byId).output(type<ProbeDebugRecord[]>()),
    runs: oc.input(inWorkspace).output(type<VerificationRun[]>()),
  },
  replies: {
    start: oc.input(byId.extend({ prompt: z.string().min(1) })).output(type<void>()),
    stop: oc.input(byId).output(type<void>()),
    get: oc.input(byId).output(type<QuickReply | null>()),
  },
  demo: {
    /** The fields of a model at the built-in scripted endpoint, for the form to save like any other. */
    model: oc.input(z.object({ api_protocol: z.string() })).output(type<NewModel>()),
  },
}

export type Api = ContractRouterClient<typeof contract>
