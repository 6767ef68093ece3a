import type { ActivityFilter, Dimension } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { CallLogTransaction } from './file.ts'
import type { CallSource } from './schema.ts'

/**
 * Whose view of a call counts. A call that a route took from one model to another is one call, and may have succeeded,
 * but to the first model it is a call that failed.
 */
export type Scope = 'call' | 'provider' | 'model'

export function scopeOf({ model, provider }: SourceFilter, by?: string): Scope {
  if (model !== undefined || by === 'model') return 'model'
  return provider !== undefined || by === 'provider' ? 'provider' : 'call'
}

/** The error with which a source's calls left the scope, if they did. */
export function errorOnLeaving(source: CallSource, scope: Scope): ErrorCode | null {
  return scope === 'call' ? null : source[`${scope}_error`]
}

/** False for the calls that were refused before anything was sent. */
export const hasRequests = ({ request_kind }: CallSource): boolean => request_kind !== ''

/** What a source is filtered and grouped by. Both read this table, so a group's key filters for exactly that group. */
export const KEY_OF: Record<Dimension, (source: CallSource, scope: Scope) => string | null> = {
  model: ({ model_name }) => model_name || null,
  // Which account an early call used is not known, but its host is.
  provider: ({ provider, endpoint_host }) => provider ?? (endpoint_host || null),
  api_protocol: ({ api_protocol }) => api_protocol,
  purpose: ({ purpose }) => purpose,
  token: ({ token }) => token,
  route: ({ route }) => route,
  outcome: (source, scope) => (errorOnLeaving(source, scope) ? 'failed' : source.outcome),
  error_code: (source, scope) => errorOnLeaving(source, scope) ?? source.error_code,
}

const RENAMED = [
  { table: 'model_configs', id: 'model_id', name: 'model_name' },
  { table: 'providers', id: 'provider_id', name: 'provider' },
  { table: 'routes', id: 'route_id', name: 'route' },
] as const

/** Joining the workspaces leaves out the calls of those that have been deleted. */
const SOURCES = `
  SELECT call_sources.id, workspace.key AS tenant_id, purpose, token, model_id, model_name, provider_id, provider,
    api_protocol, request_kind, endpoint_host, route_id, route, outcome, error_code, model_error, provider_error
  FROM json_each(:keys) AS workspace CROSS JOIN call_sources ON workspace_key = workspace.value
  WHERE :workspace IS NULL OR workspace.key = :workspace
  ORDER BY call_sources.id`

export type SourceFilter = Partial<Omit<ActivityFilter, 'period_ms'>>

/** Of one workspace, or of all. */
export function readSources(transaction: CallLogTransaction, workspace: string | null = null): CallSource[] {
  const keys = JSON.stringify(Object.fromEntries(transaction.workspaceKeys))
  const sources = transaction.prepare<CallSource>(SOURCES).all({ keys, workspace })
  followRenames(transaction, sources)
  return sources
}

export function matching(sources: CallSource[], filter: SourceFilter, scope: Scope): CallSource[] {
  const wanted = (Object.keys(KEY_OF) as Dimension[]).filter((dimension) => filter[dimension] !== undefined)
  const isUnanswered = (source: CallSource): boolean =>
    ['failed', 'empty'].includes(KEY_OF.outcome(source, scope) ?? '')
  return (filter.unanswered ? sources.filter(isUnanswered) : sources).filter((source) =>
    wanted.every((dimension) => KEY_OF[dimension](source, scope) === filter[dimension]),
  )
}

/** Gives each model, provider and route one name: its present one, or once it is deleted the last that was logged. */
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
