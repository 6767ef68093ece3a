import { type Selectable, sql } from 'kysely'
import type { ErrorInfo } from '#shared/errors.ts'
import type { PastTest } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'
import type { Capability, ProbeId } from '#shared/verification.ts'
import type { Db, ModelConfig, Tables } from '../schema.ts'

const PROBE_ORDER: readonly ProbeId[] = ['text', 'stream', 'json', 'image', 'pdf', 'tools', 'embedding']
/** These probes run for each key of a pool. The others test the endpoint, with whichever key. */
const KEY_PROBES: readonly ProbeId[] = ['text', 'embedding']

const OUTCOME = ['probe', 'success', 'error_code', 'error_json', 'latency_ms', 'request_id'] as const
type Outcome = Pick<Selectable<Tables['probe_results']>, (typeof OUTCOME)[number]>

/** What `error_json` holds: the fields of the probe's error if it failed, and any edits that it suggests. */
type Details = Partial<ErrorInfo> & Pick<Capability, 'suggestions'>

interface TestedAttempt {
  model_id: string
  attempt_id: string
  security_revision: number
  tested_at: string
}

export async function insertProbeResult(db: Db, attempt: TestedAttempt, capability: Capability): Promise<void> {
  const { id: probe, key_position = null, success, error_code, error, suggestions, latency_ms, request_id } = capability
  const error_json = error || suggestions ? JSON.stringify({ ...error, suggestions } satisfies Details) : null
  const key = { key_position, present_position: KEY_PROBES.includes(probe) ? (key_position ?? 1) : 1 }
  await db
    .insertInto('probe_results')
    .values({ ...attempt, ...key, probe, success: Number(success), error_code, error_json, latency_ms, request_id })
    .execute()
}

/**
 * By model id, the latest result of each probe and key under the model's present security revision, by key and then in
 * the order of the probes. A probe that was cancelled says nothing about the endpoint, so the result before it stands.
 */
export async function latestProbeResults(
  db: Db,
  models: readonly Pick<ModelConfig, 'id'>[],
): Promise<Map<string, ModelView['capabilities']>> {
  const ids = JSON.stringify(models.map(({ id }) => id))
  const rows = await db
    .selectFrom('model_configs as model')
    .innerJoin('probe_results as result', (join) =>
      join.onRef('result.model_id', '=', 'model.id').onRef('result.security_revision', '=', 'model.security_revision'),
    )
    .where('model.id', 'in', sql<string>`(select value from json_each(${ids}))`)
    .where('error_code', 'is not', 'MODEL_CANCELLED')
    .where('present_position', 'is not', null)
    .groupBy(['model_id', 'present_position', 'probe'])
    // Beside `max`, SQLite takes the other columns from the row that has the maximum.
    .select(({ fn }) => [fn.max('result.id').as('id'), 'model_id', 'present_position', 'tested_at', ...OUTCOME])
    .$narrowType<{ present_position: number }>()
    .execute()
  rows.sort(
    (a, b) => a.present_position - b.present_position || PROBE_ORDER.indexOf(a.probe) - PROBE_ORDER.indexOf(b.probe),
  )

  const byModel = new Map<string, ModelView['capabilities']>()
  for (const row of rows) {
    const results = byModel.get(row.model_id) ?? []
    results.push(Object.assign(capabilityOf(row, row.present_position), { tested_at: row.tested_at }))
    byModel.set(row.model_id, results)
  }
  return byModel
}

/** Newest first. Keys are numbered as they were at the time. */
export async function listPastTests(db: Db, model: ModelConfig, limit: number): Promise<PastTest[]> {
  const results = db.selectFrom('probe_results').where('model_id', '=', model.id)
  const newest = results
    .select('attempt_id')
    .groupBy('attempt_id')
    .orderBy(({ fn }) => fn.max('id'), 'desc')
    .limit(limit)
  const rows = await results.selectAll().where('attempt_id', 'in', newest).orderBy('id').execute()
  const tests = new Map<string, PastTest>()
  for (const { attempt_id, tested_at, security_revision, ...row } of rows) {
    const current = security_revision === model.security_revision
    const test = tests.get(attempt_id) ?? { attempt_id, tested_at, current, capabilities: [] }
    test.capabilities.push(capabilityOf(row, row.key_position ?? 1))
    tests.set(attempt_id, test)
  }
  return [...tests.values()].toReversed()
}

/** Keeps a model's results current through a change of its pool. Those of keys that have left become history. */
export async function carryResults(
  db: Db,
  before: ModelConfig,
  after: ModelConfig,
  key_origins: readonly number[],
): Promise<void> {
  const results = db
    .updateTable('probe_results')
    .where((where) => where.and({ model_id: before.id, security_revision: before.security_revision }))
  await results
    .set({
      present_position: sql`(select key + 1 from json_each(${JSON.stringify(key_origins)}) where value + 1 = present_position)`,
    })
    .where('probe', 'in', KEY_PROBES)
    .execute()
  await results.set({ security_revision: after.security_revision }).execute()
}

function capabilityOf(row: Outcome, key_position: number): Capability {
  const { probe, success, error_code, error_json, latency_ms, request_id } = row
  const { suggestions, ...error } = JSON.parse(error_json ?? '{}') as Details
  return {
    id: probe,
    success: success === 1,
    error_code,
    latency_ms,
    request_id,
    error: error.code ? (error as ErrorInfo) : null,
    ...(key_position > 1 && { key_position }),
    ...(suggestions && { suggestions }),
  }
}
