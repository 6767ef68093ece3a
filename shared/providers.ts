// A provider is one account at one host: a Base URL for each protocol that it speaks, its keys and its custom headers.
import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Preset, PresetEndpoint } from './catalog.ts'
import type { KeyState } from './fleet.ts'
import { aPage, byId, fields, inWorkspace } from './inputs.ts'
import type { JobView } from './jobs.ts'
import type { CredentialInput, ModelKind, ModelView } from './models.ts'

export interface ProviderAccount extends Pick<ModelView, 'key_status' | 'key_count' | 'key_hints' | 'header_names'> {
  id: string
  name: string
  /** The preset that it was made from, or whose host it is at. */
  preset: string | null
  /** With its port. */
  host: string
  /** By protocol, all on one origin. The first is the usual one. */
  base_urls: Record<string, string>
  /** What this process has learned about each key. */
  key_states: KeyState[]
  /** Scales its models' catalogue and list prices. */
  price_multiplier: number
  config_revision: number
  /** It may have a way to tell what is left on the account. */
  has_balance: boolean
}

export interface ProviderView extends ProviderAccount {
  models: Pick<ModelView, 'id' | 'name' | 'api_protocol' | 'model' | 'in_service'>[]
}

/** An edit. What it leaves out stays as it is. */
export interface ProviderPatch extends CredentialInput {
  name?: string
  /** Merged by protocol; null removes one that no model uses. */
  base_urls?: Record<string, string | null>
  /** Null is 1. */
  price_multiplier?: number | null
  /** The `config_revision` that the editor saw. If it has moved, the edit is refused as a conflict. */
  expected_revision?: number
}

export interface NewProvider extends CredentialInput {
  name: string
  preset?: string
  base_urls: Record<string, string>
  price_multiplier?: number
}

export interface ModelsToAdd {
  model_ids: string[]
  /** Unset is the provider's usual one. */
  api_protocol?: string
  kind?: ModelKind
}

const ORIGIN = /^https?:\/\/[^/?#]+/i

/** The URLs with one protocol's replaced. The others keep their paths, and follow it to its origin. */
export function withBaseUrl(
  base_urls: Record<string, string>,
  api_protocol: string,
  url: string,
): Record<string, string> {
  const origin = ORIGIN.exec(url.trim())?.[0]
  const moved = Object.entries(base_urls).map(
    ([id, old]) => [id, origin ? old.replace(ORIGIN, () => origin) : old] as const,
  )
  return { ...Object.fromEntries(moved), [api_protocol]: url }
}

/** A preset's URLs on the origin of `usual`, which comes first. */
export function presetUrls({ endpoints }: Preset, usual: PresetEndpoint): Record<string, string> {
  const beside = endpoints.filter(({ base_url }) => ORIGIN.exec(base_url)?.[0] === ORIGIN.exec(usual.base_url)?.[0])
  const urls: Record<string, string> = {}
  for (const { api_protocol, base_url } of [usual, ...beside]) urls[api_protocol] ??= base_url
  return urls
}

const anEdit = byId.extend({ patch: fields<ProviderPatch>() })
/** One entry for each kind of model. */
const modelsToAdd = z.array(fields<ModelsToAdd>())
const givesProvider = type<ProviderView>()

/** Changes announce the `models` topic, and a change of `key_states` the `keys` topic. */
export const providersContract = {
  /** Without their models, which the window has from `models.list`. */
  list: oc.input(aPage).output(type<ProviderAccount[]>()),
  /** With its first `models`, as `addModels` adds them. If one is refused, the provider is not saved either. */
  create: oc
    .input(inWorkspace.extend({ provider: fields<NewProvider>(), models: modelsToAdd.optional() }))
    .output(givesProvider),
  /** Saves without a test. Every model whose URL or credentials change loses its trust and its service. */
  edit: oc.input(anEdit).output(givesProvider),
  /** Test and replace, as a job: the models in service are tested while the saved settings serve. */
  replace: oc.input(anEdit).output(type<JobView>()),
  /** After a replacement that some models failed: saves it, and takes those out of service. `id` is the job's. */
  acceptPartial: oc.input(byId).output(type<JobView>()),
  /** Keeps trust and service. The last key cannot be removed. Positions count from 1. */
  removeKey: oc.input(byId.extend({ position: z.int() })).output(givesProvider),
  /** One that has models goes only with `force`, and then with them. */
  remove: oc.input(byId.extend({ force: z.boolean().optional() })).output(givesProvider),
  /** The endpoint's own list of models: a saved provider's by `id`, or that of a `provider` that is not saved yet. */
  discover: oc
    .input(
      inWorkspace.extend({
        id: z.string().optional(),
        provider: fields<NewProvider>().optional(),
        api_protocol: z.string().optional(),
      }),
    )
    .output(type<{ id: string }[]>()),
  /** Untested models named `PROVIDER/ID`, all or none. An id that the provider has already is passed over. */
  addModels: oc.input(byId.extend({ models: modelsToAdd })).output(type<ModelView[]>()),
}
