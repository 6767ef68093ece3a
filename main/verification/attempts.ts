import { randomUUID } from 'node:crypto'
import type { Changes } from '#main/events/changes.ts'
import {
  type Attempt,
  attemptBegun,
  attemptFailed,
  attemptPassed,
  replaced,
  underAttempt,
} from '#main/models/attempt-transitions.ts'
import { takeAwaitedRoles } from '#main/models/awaited-roles.ts'
import { type Edit, withDraft } from '#main/models/draft.ts'
import { requireFreeName } from '#main/models/names.ts'
import { enabled, madeDefault } from '#main/models/transitions.ts'
import { attribute } from '#main/store/tables/audit-log.ts'
import { findModel, hasEnabledChatModel, requireModel, updateModel } from '#main/store/tables/model-configs.ts'
import { saveMeasuredFacts } from '#main/store/tables/model-facts.ts'
import { insertProbeResult, carryResults } from '#main/store/tables/probe-results.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { findRoute } from '#main/store/tables/routes.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { AuditSource } from '#shared/health.ts'
import type { ModelRef } from '#shared/models.ts'
import type { Capability, VerificationResult } from '#shared/verification.ts'
import { measuredFacts } from './measured-facts.ts'
import { needsOnlyKeysTested } from './probe-plan.ts'

export interface Outcome {
  capabilities: Capability[]
  /** Null where the test passed. */
  error_code: ErrorCode | null
}

/** The two short transactions around a test. None is held while the probes call out. */
export class Attempts {
  readonly #store: Store
  readonly #changes: Changes
  readonly #source: AuditSource | undefined

  /** `source` is for tests that no person starts. */
  constructor(store: Store, changes: Changes, source?: AuditSource) {
    this.#source = source
    this.#store = store
    this.#changes = changes
  }

  /** Supersedes any attempt that is under way for the model. */
  async begin(workspace: string, ref: ModelRef, { activate = false }: { activate?: boolean } = {}): Promise<Attempt> {
    const attempt = await this.#store.write(async (db) => {
      const model = await requireModel(db, workspace, ref)
      const attempt_id = randomUUID()
      await updateModel(db, model, attemptBegun(model, attempt_id, new Date().toISOString()))
      const isNewChatModel = model.kind === 'chat' && model.trust_status === 'unverified'
      return {
        attempt_id,
        model_id: model.id,
        tenant_id: workspace,
        security_revision: model.security_revision,
        may_activate: activate && isNewChatModel && !(await hasEnabledChatModel(db, workspace)),
      }
    })
    this.#changes.announce('models')
    return attempt
  }

  /** Records the outcome, or nothing at all where the attempt is stale. */
  async finish(
    attempt: Attempt,
    { capabilities, error_code }: Outcome,
    { enable = false }: { enable?: boolean } = {},
  ): Promise<Pick<VerificationResult, 'trust_status' | 'made_default'>> {
    const { attempt_id, model_id, tenant_id, security_revision } = attempt
    const effect = await this.#store.write(async (db) => {
      if (this.#source) attribute(db, this.#source)
      const now = new Date().toISOString()
      const before = underAttempt(await findModel(db, tenant_id, { id: model_id }), attempt)
      const tested = error_code === null ? attemptPassed(before, now) : attemptFailed(before, error_code)
      const activates = error_code === null && attempt.may_activate && !(await hasEnabledChatModel(db, tenant_id))
      // A default route stays the default, even while none of its members is in service.
      const made_default = activates && !(await findRoute(db, tenant_id, undefined))
      const serving = activates || (enable && error_code === null) ? enabled(tested, now) : tested
      const after = made_default ? madeDefault(serving, now) : serving
      await updateModel(db, before, after)
      for (const capability of capabilities) {
        await insertProbeResult(db, { attempt_id, model_id, security_revision, tested_at: now }, capability)
      }
      await saveMeasuredFacts(db, after, measuredFacts(capabilities))
      const tookDefault = error_code === null && (await takeAwaitedRoles(db, after))
      return { trust_status: after.trust_status, made_default: made_default || tookDefault }
    })
    this.#changes.announce('models')
    return effect
  }

  /** Refuses, before any tokens are spent on it, a draft that could not be committed. */
  async checkReplaceable(draft: Edit): Promise<void> {
    await this.#store.read((db) => requireUnchanged(db, draft))
  }

  /** Commits an edit that has passed its test, with its revisions and its fingerprint. */
  async replace(draft: Edit, attempt_id: string, capabilities: Capability[]): Promise<void> {
    await this.#store.write(async (db) =>
      saveTestedEdit(db, await requireUnchanged(db, draft), draft, attempt_id, capabilities),
    )
    this.#changes.announce('models')
  }
}

/** Saves an edit together with the test that it has passed. `before` is the model as it is stored. */
export async function saveTestedEdit(
  db: Db,
  before: ModelConfig,
  draft: Edit,
  attempt_id: string,
  capabilities: Capability[],
): Promise<void> {
  const now = new Date().toISOString()
  const after = await updateModel(db, before, replaced(before, withDraft(before, draft, now), attempt_id, now))
  // Only the new keys were tested, so the other results must stay current.
  if (draft.key_origins && needsOnlyKeysTested(draft)) {
    await carryResults(db, before, after, draft.key_origins)
    await saveMeasuredFacts(db, after, before.measured_facts)
  }
  await saveMeasuredFacts(db, after, measuredFacts(capabilities))
  const tested = { attempt_id, model_id: after.id, security_revision: after.security_revision, tested_at: now }
  for (const capability of capabilities) await insertProbeResult(db, tested, capability)
  await takeAwaitedRoles(db, after)
}

async function requireUnchanged(db: Db, { saved, fields }: Edit): Promise<ModelConfig> {
  const model = await findModel(db, saved.tenant_id, { id: saved.id })
  if (model?.config_revision !== saved.config_revision) throw new ModelbayError('MODEL_VERIFICATION_STALE')
  if (fields.name !== model.name) await requireFreeName(db, { tenant_id: model.tenant_id, name: fields.name })
  return model
}
