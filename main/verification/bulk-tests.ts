// The two jobs that test many models: a plain test of each, and Test and replace for a whole provider.
import type { Changes } from '#main/events/changes.ts'
import type { Job, JobOptions, Jobs, TaskOutcome } from '#main/jobs/jobs.ts'
import { draftOnProvider, type Edit } from '#main/models/draft.ts'
import { obstacleToCalls } from '#main/models/trust.ts'
import { commitProviderEdit, modelsAffectedBy, type ProviderEdit } from '#main/providers/provider-edit.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { refusePausedMove } from '#main/store/tables/model-configs.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { JobView, ReplacementSummary, TestSummary } from '#shared/jobs.ts'
import type { ModelView } from '#shared/models.ts'
import { decidesTrust, type VerificationResult } from '#shared/verification.ts'
import { saveTestedEdit } from './attempts.ts'
import type { VerificationRuns } from './runs.ts'
import type { Verifier, VerifyOptions } from './verifier.ts'

export interface BulkTestsParts {
  store: Store
  changes: Changes
  jobs: Jobs
  verifier: Verifier
  runs: VerificationRuns
}

export interface TestOptions extends JobOptions {
  /** Puts each model that passes in service. */
  enable?: boolean
  /** How to test one model, for a caller that reports progress in its own way. */
  test?: (model: ModelView, signal: AbortSignal) => Promise<VerificationResult>
}

export interface ReplacementOptions extends JobOptions, Pick<VerifyOptions, 'timeout_ms' | 'onDebug'> {
  /** Saves the edit even if some models fail, and takes those out of service. */
  partial?: boolean
  /** Also tests the models that are trusted but disabled, so that they keep their trust. */
  with_disabled?: boolean
}

export interface Replacement extends Job<ReplacementSummary> {
  /** By model id, for the tests that ended with a result. */
  results: ReadonlyMap<string, VerificationResult>
}

export class BulkTests {
  readonly #parts: BulkTestsParts
  /** How to save a replacement that some models failed. It is forgotten with its job. */
  readonly #partialSaves = new WeakMap<JobView, () => Promise<void>>()

  constructor(parts: BulkTestsParts) {
    this.#parts = parts
  }

  testMany(workspace: string, models: readonly ModelView[], options: TestOptions = {}): Job<TestSummary> {
    const { jobs, runs } = this.#parts
    const { enable = false } = options
    const test = options.test ?? (({ id }, signal) => runs.forJob(workspace, id, { activate: true, enable, signal }))
    const summary: TestSummary = { kind: 'test', enables: enable, made_default: null }
    const tasks = models.map((model) => ({
      model,
      async run(signal: AbortSignal) {
        const result = await test(model, signal)
        if (result.made_default) summary.made_default = model.name
        return outcomeOf(result, model.key_hints)
      },
    }))
    return jobs.start({ ...options, workspace, tasks, summary })
  }

  /** Tests the provider's models in service with the edit, while the saved settings serve. If all pass, it is saved. */
  async replace(edit: ProviderEdit, options: ReplacementOptions = {}): Promise<Replacement> {
    const { store, jobs, verifier } = this.#parts
    const { after, key_origins } = edit
    const needsTest = (model: ModelConfig): boolean => {
      const obstacle = obstacleToCalls(model)
      return !obstacle || (options.with_disabled === true && obstacle === 'MODEL_CONFIG_DISABLED')
    }
    const drafts = new Map<string, Edit>()
    await store.read(async (db) => {
      for (const saved of (await modelsAffectedBy(db, edit)).filter(needsTest)) {
        const draft = { ...draftOnProvider(after, {}, saved, key_origins), saved }
        // Saving checks again. Refusing now spares tests whose edit could never be saved.
        await refusePausedMove(db, saved, { ...saved, ...draft.fields })
        drafts.set(saved.id, draft)
      }
    })

    const results = new Map<string, VerificationResult>()
    const summary: ReplacementSummary = {
      kind: 'replacement',
      provider_id: after.id,
      saved: false,
      can_accept_partial: false,
      out_of_service: [],
    }
    const tasks = Array.from(drafts.values(), (draft) => ({
      model: { ...draft.saved, base_url: draft.fields.base_url },
      async run(signal: AbortSignal) {
        const result = await verifier.testEdit(draft, {
          timeout_ms: options.timeout_ms,
          onDebug: options.onDebug,
          signal,
        })
        results.set(draft.saved.id, result)
        return outcomeOf(result, after.key_hints)
      },
    }))
    let saving: Promise<void> | undefined
    const saveOnce = async (): Promise<void> => {
      try {
        summary.out_of_service = await this.#save(edit, drafts, results)
        Object.assign(summary, { saved: true, can_accept_partial: false })
      } catch (error) {
        // A locked or full store may recover, and the tests need not be paid for again. Any other refusal stands.
        summary.can_accept_partial &&= asModelbayError(error).code === 'STORE_WRITE_FAILED'
        saving = undefined
        throw error
      }
    }
    const save = (): Promise<void> => (saving ??= saveOnce())
    const conclude = async (): Promise<void> => {
      const passes = [...results.values()].filter(({ attempt_status }) => attempt_status === 'succeeded').length
      summary.can_accept_partial = passes > 0 && passes < tasks.length
      if (passes === tasks.length || (options.partial && passes > 0)) await save()
    }
    const job = jobs.start({ ...options, workspace: after.tenant_id, tasks, summary, conclude })
    this.#partialSaves.set(job.view, save)
    return { ...job, results }
  }

  /** Saves a replacement that some models failed, without testing again, and takes those models out of service. */
  async acceptPartial(workspace: string, id: string): Promise<JobView> {
    const job = this.#parts.jobs.get(workspace, id)
    if (job.summary.kind !== 'replacement' || !job.summary.can_accept_partial) {
      if (job.summary.kind === 'replacement' && job.summary.saved) return job
      throw new ModelbayError('INPUT_INVALID', { field: 'id', reason: 'nothing_passed' })
    }
    try {
      await this.#partialSaves.get(job)?.()
      return job
    } finally {
      this.#parts.changes.announce('jobs')
    }
  }

  /** One transaction. Gives the names of the models that it took out of service. */
  async #save(edit: ProviderEdit, drafts: Map<string, Edit>, results: Replacement['results']): Promise<string[]> {
    const { store, changes } = this.#parts
    const untrusted = await store.write((db) =>
      commitProviderEdit(db, edit, async (model) => {
        const [draft, result] = [drafts.get(model.id), results.get(model.id)]
        const isAsTested = draft?.saved.config_revision === model.config_revision
        // A model that entered service, or was edited, during the tests must not be taken out of it unasked.
        if (!isAsTested && !obstacleToCalls(model)) throw new ModelbayError('MODEL_VERIFICATION_STALE')
        if (!isAsTested || result?.attempt_status !== 'succeeded') return false
        await saveTestedEdit(db, model, draft, result.attempt_id, result.capabilities)
        return true
      }),
    )
    changes.announce('models')
    return untrusted.filter(({ enabled }) => enabled).map(({ name }) => name)
  }
}

function outcomeOf({ attempt_status, capabilities }: VerificationResult, key_hints: string[]): TaskOutcome {
  if (attempt_status === 'succeeded') return { error: null, key: null }
  const { error, key_position = 1 } = capabilities.find(({ id, success }) => !success && decidesTrust(id)) ?? {}
  const hint = key_hints[key_position - 1]
  return {
    // A test with no failed probe was stopped just as it ended.
    error: error ?? new ModelbayError('MODEL_CANCELLED').toJSON(),
    key: hint === undefined ? null : { position: key_position, hint },
  }
}
