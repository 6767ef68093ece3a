import type { Changes } from '#main/events/changes.ts'
import { ABANDONED_AFTER_MS, withAttemptExpired } from '#main/models/attempt-transitions.ts'
import { obstacleToCalls } from '#main/models/trust.ts'
import { insertAlert } from '#main/store/tables/alerts.ts'
import { requireModel } from '#main/store/tables/model-configs.ts'
import { listSchedules, setSchedule, updateSchedule } from '#main/store/tables/retest-schedules.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { Verifier } from '#main/verification/verifier.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { ModelRef } from '#shared/models.ts'
import { decidesTrust } from '#shared/verification.ts'

const HOUR_MS = 3_600_000
const MAX_HOURS = 8760

/** These say nothing about the endpoint: the test was stopped, or an edit or a removal overtook it. */
const NO_VERDICT = new Set<ErrorCode | null>(['MODEL_CANCELLED', 'MODEL_VERIFICATION_STALE', 'MODEL_CONFIG_NOT_FOUND'])

/** Runs the suite that a model's retest has, if any. */
export type RunSuite = (model: ModelConfig, signal: AbortSignal) => Promise<void>

interface Due {
  model: ModelConfig
  /** The failure that the user has been told of, unless a test has passed since. */
  known_failure: ErrorCode | null
}

/** Scheduled retests. They cost tokens, so each is claimed in the store before it runs. */
export class Retests {
  readonly #store: Store
  readonly #changes: Changes
  readonly #verifier: Verifier
  readonly #runSuite: RunSuite

  constructor(store: Store, changes: Changes, verifier: Verifier, runSuite: RunSuite) {
    this.#runSuite = runSuite
    this.#store = store
    this.#changes = changes
    this.#verifier = verifier
  }

  schedules(workspace: string): Promise<Record<string, number>> {
    return this.#store.read(async (db) => {
      await requireWorkspace(db, workspace)
      const schedules = (await listSchedules(db)).filter(({ tenant_id }) => tenant_id === workspace)
      return Object.fromEntries(schedules.map(({ model_id, hours }) => [model_id, hours]))
    })
  }

  async schedule(workspace: string, ref: ModelRef, hours: number | null): Promise<void> {
    if (hours !== null && !(Number.isInteger(hours) && hours >= 1 && hours <= MAX_HOURS)) {
      throw new ModelbayError('INPUT_INVALID', {
        field: 'hours',
        reason: 'retest_hours_invalid',
        params: { max: MAX_HOURS },
      })
    }
    await this.#store.write(async (db) => setSchedule(db, await requireModel(db, workspace, ref), hours, Date.now()))
    this.#changes.announce('health')
    // Its suite goes with a schedule.
    if (hours === null) this.#changes.announce('suites')
  }

  /** Runs those that are due, one after another, unless another process is already running them. */
  async runDue(signal: AbortSignal): Promise<void> {
    // A read comes first, so that the write lock is taken only when something is due.
    while (!signal.aborted && (await this.#store.read(nextDue))) {
      const due = await this.#store.write(claimNext)
      if (!due) return
      const error_code = await this.#test(due.model, signal)
      await this.#store.write((db) => conclude(db, due, error_code))
      this.#changes.announce('health')
      if (error_code === null) await this.#runSuite(due.model, signal)
    }
  }

  async #test({ tenant_id, id }: ModelConfig, signal: AbortSignal): Promise<ErrorCode | null> {
    try {
      const { capabilities } = await this.#verifier.verify(tenant_id, { id }, { signal })
      if (signal.aborted) return 'MODEL_CANCELLED'
      return capabilities.find((probe) => !probe.success && decidesTrust(probe.id))?.error_code ?? null
    } catch (thrown) {
      return asModelbayError(thrown).code
    }
  }
}

async function nextDue(db: Db): Promise<Due | undefined> {
  const now = Date.now()
  // A time in the future was written before the clock was set back, and must not hold retests up for ever.
  const schedules = (await listSchedules(db)).map((row) => ({ ...row, age: Math.abs(now - row.counted_from) }))
  if (schedules.some(({ running, age }) => running && age < ABANDONED_AFTER_MS)) return undefined
  for (const { tenant_id, model_id, hours, age, alerted_code } of schedules) {
    if (age < hours * HOUR_MS) continue
    const model = withAttemptExpired(await requireModel(db, tenant_id, { id: model_id }), new Date(now).toISOString())
    const status = model.verification_attempt_status
    if (obstacleToCalls(model) || status === 'verifying') continue
    return { model, known_failure: status === 'failed' ? alerted_code : null }
  }
  return undefined
}

async function claimNext(db: Db): Promise<Due | undefined> {
  const due = await nextDue(db)
  if (due) await updateSchedule(db, due.model.id, { running: 1, counted_from: Date.now() })
  return due
}

async function conclude(db: Db, { model, known_failure }: Due, error_code: ErrorCode | null): Promise<void> {
  const alerted_code = NO_VERDICT.has(error_code) ? known_failure : error_code
  const isScheduled = await updateSchedule(db, model.id, { running: 0, alerted_code })
  if (!isScheduled || alerted_code === null || alerted_code === known_failure) return
  const news = { kind: 'retest_failed', model_id: model.id, model_name: model.name, error_code: alerted_code } as const
  await insertAlert(db, model.tenant_id, Date.now(), news)
}
