import type { Database } from 'better-sqlite3'
import type { StoreCounts } from '#shared/backups.ts'

const COUNTS = `
  SELECT
    (SELECT count(*) FROM workspaces) AS workspaces,
    (SELECT count(*) FROM model_configs) AS models,
    (SELECT count(*) FROM routes) AS routes,
    (SELECT count(*) FROM gateway_tokens) AS tokens,
    (SELECT count(*) FROM conversations) AS conversations,
    (SELECT count(*) FROM call_sources CROSS JOIN call_requests ON source_id = call_sources.id
      WHERE tenant_id IS NOT NULL AND attempt = 1) AS calls`

/** Throws for a store that lacks one of the tables. */
export function countContents(sqlite: Database): StoreCounts {
  return sqlite.prepare(COUNTS).get() as StoreCounts
}
