import type { ActivityFilter, CallRecord, RequestRecord } from '#shared/activity.ts'
import type { CallSource } from './schema.ts'
import type { Prepare } from './statements.ts'
import type { Db } from '../schema.ts'

export type SourceFilter = Partial<Omit<ActivityFilter, 'period_ms'>>

export function listSources(db: Db, filter: SourceFilter): Promise<CallSource[]> {
  const { workspace: tenant_id, model: model_name, api_protocol, purpose, token } = filter
  return db
    .selectFrom('call_sources')
    .selectAll()
    .where('tenant_id', 'is not', null)
    .where((match) => match.and({ tenant_id, model_name, api_protocol, purpose, token }))
    .execute()
}

const COLUMNS = 'tenant_id, model_id, purpose, token, model_name, api_protocol, request_kind, endpoint_host'
const VALUES = '?, ?, ?, ?, ?, ?, ?, ?'
const FIND = `SELECT id FROM call_sources WHERE (${COLUMNS}) IS (${VALUES})`
const ADD = `
  INSERT INTO call_sources (${COLUMNS}) SELECT ${VALUES} WHERE EXISTS (SELECT 1 FROM workspaces WHERE id = ?) RETURNING id`

/** Gives no id where the workspace has been deleted meanwhile. */
export type SourceFinder = (call: CallRecord, request: RequestRecord) => number | undefined

/** Finds or adds sources. It remembers them for one transaction, since a restore or a pruning may come before the next. */
export function sourceFinder(prepare: Prepare): SourceFinder {
  const byModel = new Map<string, { call: CallRecord; request: RequestRecord; id: number | undefined }[]>()
  return (call, request) => {
    const { tenant_id, purpose, token } = call
    const { model_id, model_name, api_protocol, request_kind, endpoint_host } = request
    const known = byModel.get(model_id) ?? []
    const same = known.find(
      (other) =>
        other.call.token === token &&
        other.call.purpose === purpose &&
        other.call.tenant_id === tenant_id &&
        other.request.model_name === model_name &&
        other.request.api_protocol === api_protocol &&
        other.request.request_kind === request_kind &&
        other.request.endpoint_host === endpoint_host,
    )
    if (same) return same.id

    const values = [tenant_id, model_id, purpose, token, model_name, api_protocol, request_kind, endpoint_host]
    const id = prepare<number>(FIND).pluck().get(values) ?? prepare<number>(ADD).pluck().get(values, tenant_id)
    byModel.set(model_id, [...known, { call, request, id }])
    return id
  }
}
