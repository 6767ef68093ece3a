import type { Changes } from '#main/events/changes.ts'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { readModelSubjects } from '#main/store/tables/alert-subjects.ts'
import { deleteAlert, insertAlert, listAlerts } from '#main/store/tables/alerts.ts'
import { updateSchedule } from '#main/store/tables/retest-schedules.ts'
import { listRollouts } from '#main/store/tables/rollouts.ts'
import { listScheduledSuites } from '#main/store/tables/suites.ts'
import { allTokens } from '#main/store/tables/tokens.ts'
import { type Alert, HEALTH_PERIOD_MS } from '#shared/health.ts'
import { type CalledModel, calledModel, type SeenCall, outagesOf } from './conditions.ts'
import { type AlertStatus, alertStatusOf } from './alert-status.ts'

/** More than are judged, to see whether a success came between two outages. */
const CALLS_READ = 30

export interface Review {
  /** Those that have been called or have an alert, by provider. */
  providers: [CalledModel, ...CalledModel[]][]
  alerts: Alert[]
}

/**
 * Judges every workspace by the call log, which all processes share, and brings the stored alerts up to date. It runs
 * when somebody looks, never for a call, and writes only when an alert begins or ends.
 */
export async function review(store: Store, changes: Changes): Promise<Review> {
  const calls = await latestCalls(store)
  const seen = await store.read((db) => assess(db, calls))
  if (seen.ended.length + seen.unalerted.length === 0) return seen
  // Assessed again under the lock, so that of several processes only one raises an alert.
  const updated = await store.write(async (db) => {
    await update(db, await assess(db, calls))
    return assess(db, calls)
  })
  changes.announce('health')
  return updated
}

async function latestCalls(store: Store): Promise<Map<string, SeenCall[]>> {
  const wanted = { now: Date.now(), period_ms: HEALTH_PERIOD_MS, limit: CALLS_READ }
  const models = await store.read(() => store.calls.run('recentCalls', wanted))
  return new Map(
    models.map(({ model_id, calls }) => [
      model_id,
      calls.map((call) => (call.outcome === 'empty' ? { ...call, error_code: 'MODEL_EMPTY_OUTPUT' } : call)),
    ]),
  )
}

async function assess(db: Db, calls: Map<string, SeenCall[]>): Promise<Review & AlertStatus> {
  const stored = await listAlerts(db)
  const named = stored.flatMap(({ news }) => ('model_id' in news && news.model_id) || [])
  const subjects = await readModelSubjects(db, [...calls.keys(), ...named])
  const models = new Map(Array.from(subjects, ([id, model]) => [id, calledModel(model, calls.get(id) ?? [])]))
  const providers = [...Map.groupBy(models.values(), (model) => model.provider_id).values()] as Review['providers']
  const status = alertStatusOf(stored, {
    now: Date.now(),
    models,
    outages: providers.flatMap(outagesOf),
    rollouts: await listRollouts(db),
    tokens: await allTokens(db),
    suites: await listScheduledSuites(db),
  })
  return { ...status, providers, alerts: status.shown }
}

async function update(db: Db, { shown, ended, unalerted }: AlertStatus): Promise<void> {
  for (const { id, news } of ended) {
    await deleteAlert(db, id)
    if (news.kind !== 'retest_failed' || !news.model_id) continue
    // The next retest that fails raises a new alert, unless a newer alert has taken this one's place.
    const isReplaced = shown.some((alert) => alert.kind === news.kind && alert.model_id === news.model_id)
    if (!isReplaced) await updateSchedule(db, news.model_id, { alerted_code: null })
  }
  for (const { subject_id, models, calls, failures } of unalerted) {
    const news = { kind: 'failing', subject_id, error_code: failures.error_code } as const
    await insertAlert(db, models[0].tenant_id, calls[0]?.started_at ?? Date.now(), news)
  }
}
