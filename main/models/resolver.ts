import { isDeepStrictEqual } from 'node:util'
import { checkOptions } from '#main/protocols/options/options.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { findModel, listMembers, missingModel, requireModel } from '#main/store/tables/model-configs.ts'
import { findRoute } from '#main/store/tables/routes.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Facts } from '#shared/facts.ts'
import type { JsonObject } from '#shared/json.ts'
import type { KeyOrder, ModelKind, ModelRef } from '#shared/models.ts'
import type { CallRef, Role } from '#shared/roles.ts'
import { type Attempt, underAttempt } from './attempt-transitions.ts'
import { type Draft, type Edit, modelFrom, withDraft } from './draft.ts'
import { CatalogueCache } from './facts/catalogue-cache.ts'
import { factsOf } from './facts/sources.ts'
import { currentOptions, fingerprintOf } from './fingerprint.ts'
import { followRole, servingHolder } from './role-holders.ts'
import { obstacleToCalls } from './trust.ts'

/** Not exported, so no other file can write a value of the snapshot's type. */
const RESOLVED = Symbol('resolved')

/** A model as it was when its work began, frozen at every depth. */
export interface ModelSnapshot {
  readonly [RESOLVED]: true
  readonly id: string
  readonly tenant_id: string
  readonly name: string
  readonly provider_id: string
  /** The provider's name. */
  readonly provider: string
  readonly kind: ModelKind
  readonly api_protocol: string
  readonly base_url: string
  /** With its port. */
  readonly host: string
  readonly model: string
  /** The current protocol's, as stored. */
  readonly options: Readonly<JsonObject>
  readonly temperature: number | null
  readonly max_output_tokens: number | null
  readonly facts: Readonly<Facts>
  readonly security_revision: number
  readonly key_revision: number
  readonly key_count: number
  readonly key_order: KeyOrder
  /** What `Vault.open` takes. */
  readonly sealed_credentials: string | null
  /** The route by which it was reached. */
  readonly route?: { readonly id: string; readonly name: string }
}

interface Resolved {
  version: string
  fingerprint: string
  snapshot: ModelSnapshot
}

/** The only way from the store to a driver. */
export class Resolver {
  readonly #store: Store
  readonly #catalogue: CatalogueCache
  /** Saves hashing and checking a configuration again when its row is read anew. */
  readonly #byId = new Map<string, Resolved>()
  /** A cache that is dropped when any process writes to the store. Every call checks for that. */
  readonly #candidatesByName = new Map<string, Promise<ModelSnapshot[]>>()
  #candidatesVersion = ''

  constructor(store: Store, catalogue = new CatalogueCache(store)) {
    this.#catalogue = catalogue
    this.#store = store
  }

  /** The candidates for a call, in order: a model, or a route's members that are in service. No `ref` means the default. */
  candidates(workspace: string, ref: CallRef | undefined): Promise<ModelSnapshot[]> {
    return this.#cached(`${workspace}\n${keyOf(ref)}`, () => this.#readCandidates(workspace, ref))
  }

  /** The candidates of the role's own model or route. There are none if it is unset or out of service. */
  forRole(workspace: string, role: Exclude<Role, 'main'>): Promise<ModelSnapshot[]> {
    return this.#cached(`${workspace}\nholder ${role}`, async () => {
      const holder = await this.#store.read((db) => servingHolder(db, workspace, role))
      return holder ? this.#readCandidates(workspace, holder).catch(noneIfUnusable) : []
    })
  }

  #cached(key: string, read: () => Promise<ModelSnapshot[]>): Promise<ModelSnapshot[]> {
    const version = this.#store.version()
    if (version !== this.#candidatesVersion) this.#candidatesByName.clear()
    this.#candidatesVersion = version
    const known = this.#candidatesByName.get(key)
    if (known) return known
    const candidates = read()
    this.#candidatesByName.set(key, candidates)
    candidates.catch(() => this.#candidatesByName.delete(key))
    return candidates
  }

  async #readCandidates(workspace: string, asked: CallRef | undefined): Promise<ModelSnapshot[]> {
    const { models, route } = await this.#store.read(async (db) => {
      const ref = await followRole(db, workspace, asked)
      const model = await findModel(db, workspace, ref)
      if (model) return { models: [model] }
      const found = await findRoute(db, workspace, ref)
      if (!found) throw await missingModel(db, workspace, ref)
      const serving = (await listMembers(db, found)).filter(
        (member) => !obstacleToCalls(member, this.#recall(member)?.fingerprint),
      )
      if (serving.length === 0) throw new ModelbayError('MODEL_CONFIG_DISABLED', { reason: 'route_out_of_service' })
      return { models: serving, route: { id: found.id, name: found.name } }
    })
    const snapshots = (await this.#catalogue.fill(models)).map((model) => this.#admit(model))
    return route ? snapshots.map((snapshot) => deepFreeze({ ...snapshot, route })) : snapshots
  }

  /** Resolves an untrusted model, for its running test only. */
  async forAttempt(attempt: Attempt): Promise<ModelSnapshot> {
    const model = await this.#store.read((db) => findModel(db, attempt.tenant_id, { id: attempt.model_id }))
    return snapshotOf(await this.#catalogue.fillOne(underAttempt(model, attempt)))
  }

  /** A trusted chat model, in service or not. Its facts are its claims, without what has been measured. */
  async forInspection(workspace: string, ref: ModelRef): Promise<ModelSnapshot> {
    const model = await this.#catalogue.fillOne(await this.#store.read((db) => requireModel(db, workspace, ref)))
    const obstacle = obstacleToCalls({ ...model, enabled: true })
    if (obstacle) throw new ModelbayError(obstacle, { api_protocol: model.api_protocol })
    if (model.kind !== 'chat') throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: 'needs_chat_model' })
    return snapshotOf({ ...model, measured_facts: {} })
  }

  /** An edit that is not stored, for its test. */
  async forEdit(edit: Edit): Promise<ModelSnapshot> {
    return snapshotOf(await this.#catalogue.fillUnsaved(withDraft(edit.saved, edit, new Date().toISOString())))
  }

  /** A configuration that is not stored, for listing its endpoint's models. */
  forDraft(draft: Draft): ModelSnapshot {
    const now = new Date().toISOString()
    return snapshotOf(draft.saved ? withDraft(draft.saved, draft, now) : modelFrom(draft, '', '', now))
  }

  #admit(model: ModelConfig): ModelSnapshot {
    const known = this.#recall(model)
    const fingerprint = known?.fingerprint ?? fingerprintOf(model)
    const obstacle = obstacleToCalls(model, fingerprint)
    if (obstacle) throw new ModelbayError(obstacle, { api_protocol: model.api_protocol })
    // Facts change without an edit of the model, as when its endpoint's list is read.
    if (known && isDeepStrictEqual(known.snapshot.facts, factsOf(model))) return known.snapshot
    const snapshot = snapshotOf(model)
    this.#byId.set(model.id, { version: versionOf(model), fingerprint, snapshot })
    return snapshot
  }

  #recall(model: ModelConfig): Resolved | undefined {
    const remembered = this.#byId.get(model.id)
    return remembered?.version === versionOf(model) ? remembered : undefined
  }
}

/** For a `catch`: no candidates, where the error says that a model cannot be called. */
export function noneIfUnusable(error: unknown): ModelSnapshot[] {
  if (error instanceof ModelbayError && error.code.startsWith('MODEL_')) return []
  throw error
}

function keyOf(ref: CallRef | undefined): string {
  if (!ref) return ''
  if ('role' in ref) return `role ${ref.role} ${keyOf(ref.otherwise)}`
  return 'id' in ref ? `id ${ref.id}` : `name ${ref.name}`
}

/** A restore can encrypt the credentials again without changing the revision, so their text counts too. */
function versionOf(model: ModelConfig): string {
  return `${model.config_revision} ${model.updated_at} ${model.provider_id} ${model.provider} ${model.sealed_credentials}`
}

function snapshotOf(model: ModelConfig): ModelSnapshot {
  const options = currentOptions(model)
  checkOptions(protocolOf(model.api_protocol), options)
  if (model.key_status === 'missing') throw new ModelbayError('MODEL_KEY_REQUIRED', { field: 'keys' })
  return deepFreeze<ModelSnapshot>({
    [RESOLVED]: true,
    id: model.id,
    tenant_id: model.tenant_id,
    name: model.name,
    provider_id: model.provider_id,
    provider: model.provider,
    kind: model.kind,
    api_protocol: model.api_protocol,
    base_url: model.base_url,
    host: new URL(model.base_url).host,
    model: model.model,
    options,
    temperature: model.temperature,
    max_output_tokens: model.max_output_tokens,
    facts: factsOf(model),
    security_revision: model.security_revision,
    key_revision: model.key_revision,
    key_count: model.key_hints.length,
    key_order: model.key_order,
    sealed_credentials: model.sealed_credentials,
  })
}

function deepFreeze<Value>(value: Value): Value {
  if (typeof value === 'object' && value !== null) Object.values(Object.freeze(value)).forEach(deepFreeze)
  return value
}
