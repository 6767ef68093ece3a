import type { ActivityFilter, Dimension } from '#shared/activity.ts'
import type { CallLogTransaction } from './file.ts'
import type { CallSource } from './schema.ts'

/** What a source is filtered and grouped by. Both read this table, so a group's key filters for exactly that group. */
export const KEY_OF: Record<Dimension, (source: CallSource) => string | null> = {
  model: ({ model_name }) => model_name,
  // Which account an early call used is not known, but its host is.
  provider: ({ provider, endpoint_host }) => provider ?? endpoint_host,
  api_protocol: ({ api_protocol }) => api_protocol,
  purpose: ({ purpose }) => purpose,
  token: ({ token }) => token,
  route: () => null,
  outcome: () => null,
  error_code: () => null,
}

const RENAMED = [
  { table: 'model_configs', id: 'model_id', name: 'model_name' },
  { table: 'providers', id: 'provider_id', name: 'provider' },
] as const

/** Joining the workspaces leaves out the calls of those that have been deleted. */
const SOURCES = `
  SELECT call_sources.id, workspace.key AS tenant_id, purpose, token, model_id, model_name, provider_id, provider,
    api_protocol, request_kind, endpoint_host
  FROM json_each(:keys) AS workspace CROSS JOIN call_sources ON workspace_key = workspace.value
  WHERE :workspace IS NULL OR workspace.key = :workspace
  ORDER BY call_sources.id`

export type SourceFilter = Partial<Omit<ActivityFilter, 'period_ms'>>

export function readSources(transaction: CallLogTransaction, filter: SourceFilter): CallSource[] {
  const keys = JSON.stringify(Object.fromEntries(transaction.workspaceKeys))
  const sources = transaction.prepare<CallSource>(SOURCES).all({ keys, workspace: filter.workspace ?? null })
  followRenames(transaction, sources)
  const wanted = (Object.keys(KEY_OF) as Dimension[]).filter((dimension) => filter[dimension] !== undefined)
  return sources.filter((source) => wanted.every((dimension) => KEY_OF[dimension](source) === filter[dimension]))
}

/** Gives each model and provider one name: its present one, or once it is deleted the last that was logged. */
function followRenames({ namesIn }: CallLogTransaction, sources: CallSource[]): void {
  for (const { table, id, name } of RENAMED) {
    const byId = Map.groupBy(sources, (source) => source[id] ?? '')
    byId.delete('')
    const present = namesIn(table, [...byId.keys()])
    for (const [key, own] of byId) {
      const latest = present.get(key) ?? own.at(-1)?.[name]
      if (latest) for (const source of own) source[name] = latest
    }
  }
}
