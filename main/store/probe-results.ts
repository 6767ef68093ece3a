import type { ErrorInfo } from '#shared/errors.ts'
import type { ModelView } from '#shared/models.ts'
import type { Capability, ProbeId } from '#shared/verification.ts'
import type { Db } from './schema.ts'

const PROBE_ORDER: readonly ProbeId[] = ['text', 'stream', 'json', 'image', 'tools', 'embedding']

interface TestedAttempt {
  model_id: string
  attempt_id: string
  security_revision: number
  tested_at: string
}

export async function insertProbeResult(db: Db, attempt: TestedAttempt, capability: Capability): Promise<void> {
  const { id, success, error_code, error, latency_ms, request_id } = capability
  const error_json = error && JSON.stringify(error)
  await db
    .insertInto('probe_results')
    .values({ ...attempt, probe: id, success: Number(success), error_code, error_json, latency_ms, request_id })
    .execute()
}

/**
 * By model id, the latest result of each probe under the model's present security revision, in the order in which the
 * probes run. A probe that was cancelled says nothing about the endpoint, so the result before it stands.
 */
export async function latestProbeResults(
  db: Db,
  models: { tenant_id: string; id?: string },
): Promise<Map<string, ModelView['capabilities']>> {
  const latestIds = db
    .selectFrom(
      db
        .selectFrom('model_configs')
        .select(['id', 'security_revision'])
        .where((where) => where.and(models))
        .as('model'),
    )
    .innerJoin('probe_results as result', (join) =>
      join.onRef('result.model_id', '=', 'model.id').onRef('result.security_revision', '=', 'model.security_revision'),
    )
    .where('result.error_code', 'is not', 'MODEL_CANCELLED')
    .groupBy(['result.model_id', 'result.probe'])
    .select(({ fn }) => fn.max('result.id').as('id'))
  const rows = await db.selectFrom('probe_results').selectAll().where('id', 'in', latestIds).execute()
  rows.sort((a, b) => PROBE_ORDER.indexOf(a.probe) - PROBE_ORDER.indexOf(b.probe))

  const byModel = new Map<string, ModelView['capabilities']>()
  for (const { model_id, probe, success, error_code, error_json, latency_ms, request_id, tested_at } of rows) {
    const error = error_json === null ? null : (JSON.parse(error_json) as ErrorInfo)
    const result = { id: probe, success: success === 1, error_code, latency_ms, request_id, error, tested_at }
    byModel.set(model_id, [...(byModel.get(model_id) ?? []), result])
  }
  return byModel
}
