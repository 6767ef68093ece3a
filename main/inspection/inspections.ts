import type { Changes } from '#main/events/changes.ts'
import type { Job, JobOptions, Jobs, Task } from '#main/jobs/jobs.ts'
import type { Logger } from '#main/log/logger.ts'
import type { ModelSnapshot, Resolver } from '#main/models/resolver.ts'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { listInspectedIds, listInspections, saveInspection } from '#main/store/tables/inspections.ts'
import { findModel, requireModel } from '#main/store/tables/model-configs.ts'
import { saveMeasuredFacts } from '#main/store/tables/model-facts.ts'
import { invalidInput, ModelbayError } from '#shared/errors.ts'
import {
  type Inspection,
  type InspectionPlan,
  type InspectionSettings,
  inspectionSettings,
  type InspectionSummary,
  type PastInspection,
} from '#shared/inspection.ts'
import type { ModelRef } from '#shared/models.ts'
import type { MeasuredWindow } from './check.ts'
import type { SessionParts, Subject } from './session.ts'

export interface InspectionsParts extends SessionParts {
  store: Store
  changes: Changes
  resolver: Resolver
  jobs: Jobs
  log: Logger
}

export interface StartOptions extends InspectionSettings, Omit<JobOptions, 'parallel'> {
  /** How long the endpoint may be silent. */
  timeout_ms?: number
  onProgress?: (summary: InspectionSummary) => void
}

export interface InspectionJob extends Job<InspectionSummary> {
  /** By model id, as each ends. */
  inspections: Map<string, Inspection>
}

/** Plans, runs and keeps inspections. */
export class Inspections {
  readonly #parts: InspectionsParts

  constructor(parts: InspectionsParts) {
    this.#parts = parts
  }

  async plan(workspace: string, refs: ModelRef[], settings: InspectionSettings): Promise<InspectionPlan[]> {
    const { planOf } = await import('./inspect.ts')
    return (await this.#subjectsOf(workspace, refs, settings)).map((subject) => planOf(subject, settings))
  }

  /** A provider's models are inspected one at a time, since they would slow each other and share a rate limit. */
  async start(workspace: string, refs: ModelRef[], options: StartOptions): Promise<InspectionJob> {
    const { jobs, changes, log } = this.#parts
    const { checksOf, inspect } = await import('./inspect.ts')
    const subjects = await this.#subjectsOf(workspace, refs, options)
    // A second click would spend the cap twice.
    const busy = subjects.find(({ snapshot }) => this.#isUnderWay(workspace, snapshot.id))
    if (busy) throw invalidInput('ids', 'inspection_under_way', { name: busy.snapshot.name })

    const summary: InspectionSummary = { kind: 'inspection', progress: {} }
    const inspections = new Map<string, Inspection>()
    const tasks = subjects.map((subject): Task => {
      const { snapshot } = subject
      summary.progress[snapshot.id] = { checks: checksOf(options), running: null, findings: [], cost_usd: null }
      return {
        model: snapshot,
        run: async (signal) => {
          const { inspection, facts, window } = await inspect(this.#parts, subject, {
            ...options,
            signal,
            onProgress(progress) {
              summary.progress[snapshot.id] = progress
              options.onProgress?.(summary)
              changes.announce('jobs')
            },
            onBug: (err) => log.error({ err }, 'A check failed'),
          })
          inspections.set(snapshot.id, inspection)
          if (inspection.findings.length > 0) {
            await this.#parts.store.write(async (db) => {
              await saveInspection(db, snapshot, inspection)
              await saveMeasuredFacts(db, snapshot, facts)
              if (window) await saveWindow(db, snapshot, window)
            })
            changes.announce('models')
          }
          if (inspection.is_stopped) throw new ModelbayError('MODEL_CANCELLED')
          return { error: null, key: null }
        },
      }
    })
    return { ...jobs.start({ ...options, workspace, tasks, summary, parallel: 1 }), inspections }
  }

  /** Newest first. */
  list(workspace: string, ref: ModelRef): Promise<PastInspection[]> {
    return this.#parts.store.read(async (db) => listInspections(db, await requireModel(db, workspace, ref)))
  }

  /** The models that have been inspected. */
  inspectedIds(workspace: string): Promise<string[]> {
    return this.#parts.store.read((db) => listInspectedIds(db, workspace))
  }

  #isUnderWay(workspace: string, id: string): boolean {
    return this.#parts.jobs
      .list(workspace)
      .filter(({ summary }) => summary.kind === 'inspection')
      .some(({ tasks }) => tasks.some(({ model_id, status }) => model_id === id && /queued|running/.test(status)))
  }

  async #subjectsOf(workspace: string, refs: ModelRef[], settings: InspectionSettings): Promise<Subject[]> {
    const field = inspectionSettings.safeParse(settings).error?.issues[0]?.path[0]
    if (field)
      throw invalidInput(String(field), field === 'max_cost' ? 'max_cost_invalid' : 'inspection_setting_invalid')
    const snapshots = await Promise.all(refs.map((ref) => this.#parts.resolver.forInspection(workspace, ref)))
    return [...new Map(snapshots.map((snapshot) => [snapshot.id, snapshot])).values()].map((snapshot) => ({
      snapshot,
      claimed_window: settings.context ?? snapshot.facts.context_window?.value ?? null,
    }))
  }
}

/** Only a real limit is a fact. A prompt that got past an earlier limit clears it. */
async function saveWindow(db: Db, model: ModelSnapshot, window: MeasuredWindow): Promise<void> {
  if ('tokens' in window)
    return saveMeasuredFacts(db, model, { context_window: window.tokens, silent_cut: window.cut ?? null })
  const saved = await findModel(db, model.tenant_id, { id: model.id })
  const { context_window = Infinity, silent_cut } = saved?.measured_facts ?? {}
  // If the cut showed only in the markers, the endpoint billed the full prompt then too, so a bill proves nothing.
  if (silent_cut === 'markers' && window.shown_by === 'bill') return
  if (window.at_least > context_window * 1.1)
    await saveMeasuredFacts(db, model, { context_window: null, silent_cut: null })
}
