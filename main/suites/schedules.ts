import { audit, changeOf } from '#main/store/tables/audit-log.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import { requireModel } from '#main/store/tables/model-configs.ts'
import { listSchedules } from '#main/store/tables/retest-schedules.ts'
import { listScheduledSuites, readSuite, setScheduledSuite } from '#main/store/tables/suites.ts'
import { asModelbayError, invalidInput } from '#shared/errors.ts'
import type { ModelRef } from '#shared/models.ts'
import type { ScheduledSuite, SuiteRef } from '#shared/suites.ts'
import { alertOfRefusal } from './alerts.ts'
import { planRun } from './plan.ts'
import type { RunsParts, SuiteRuns } from './runs.ts'

/** The suite that each model's scheduled retest runs. */
export class SuiteSchedules {
  readonly #parts: RunsParts
  readonly #runs: SuiteRuns

  constructor(parts: RunsParts, runs: SuiteRuns) {
    this.#parts = parts
    this.#runs = runs
  }

  async list(workspace: string): Promise<Record<string, ScheduledSuite>> {
    const own = [...(await this.#parts.store.read(listScheduledSuites))].filter(
      ([, { tenant_id }]) => tenant_id === workspace,
    )
    return Object.fromEntries(own.map(([model_id, { suite_id, judge_id }]) => [model_id, { suite_id, judge_id }]))
  }

  /** Refuses a suite that could not run on that model now, and changes nothing. */
  async check(
    workspace: string,
    model: ModelRef,
    ref: SuiteRef,
    judge?: ModelRef,
  ): Promise<ScheduledSuite & { name: string }> {
    const { store, dispatcher } = this.#parts
    const { id, name, suite } = await store.read((db) => readSuite(db, workspace, ref))
    const plan = await planRun(dispatcher, workspace, suite, { models: [model], judge })
    return { suite_id: id, name, judge_id: plan.judge?.id ?? null }
  }

  async set(workspace: string, ref: ModelRef, suite?: SuiteRef, judge?: ModelRef): Promise<void> {
    const { store, changes } = this.#parts
    const chosen = suite ? await this.check(workspace, ref, suite, judge) : null
    await store.write(async (db) => {
      const model = await requireModel(db, workspace, ref)
      if (chosen && !(await listSchedules(db)).some(({ model_id }) => model_id === model.id))
        throw invalidInput('hours', 'suite_needs_schedule')
      const edits = changeOf(
        'retest_suite',
        (await listScheduledSuites(db)).get(model.id)?.name ?? null,
        chosen?.name ?? null,
      )
      if (edits.length > 0) await audit(db, 'model', model, 'edited', edits)
      await setScheduledSuite(db, model.id, chosen && { suite_id: chosen.suite_id, judge_id: chosen.judge_id })
    })
    changes.announce('suites')
    changes.announce('health')
  }

  /** For a model that has just passed its scheduled retest. */
  async run({ tenant_id: workspace, id, name }: ModelConfig, signal: AbortSignal): Promise<void> {
    const { store, changes } = this.#parts
    const scheduled = (await store.read(listScheduledSuites)).get(id)
    if (!scheduled) return
    const { suite_id, judge_id } = scheduled
    const request = { models: [{ id }], judge: judge_id ? { id: judge_id } : undefined, is_scheduled: true, signal }
    const started = await this.#runs.start(workspace, { id: suite_id }, request).catch((thrown: unknown) => {
      // A fault of the store is not the suite's.
      if (!/^(INPUT|MODEL)_/.test(asModelbayError(thrown).code)) throw thrown
    })
    if (started) return started.ended
    const subject = { model_id: id, model_name: name, suite_id, suite_name: scheduled.name }
    await store.write((db) => alertOfRefusal(db, workspace, subject))
    changes.announce('health')
  }
}
