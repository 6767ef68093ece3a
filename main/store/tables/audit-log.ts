import { CompiledQuery } from 'kysely'
import type { AuditEntry } from '#shared/health.ts'
import type { Db } from '../schema.ts'

export type AuditChange = AuditEntry['changes'][number]

const PAGE_SIZE = 100
// An import runs this for every model, and building a query costs more than running it.
const INSERT = 'insert into audit_log (tenant_id, at, subject, name, action, changes_json) values (?, ?, ?, ?, ?, ?)'

/** Call it in the transaction that makes the change, so that neither is kept without the other. */
export async function audit(
  db: Db,
  subject: AuditEntry['subject'],
  { tenant_id, name }: { tenant_id: string | null; name: string },
  action: AuditEntry['action'],
  changes: AuditChange[] = [],
): Promise<void> {
  const values = [tenant_id, Date.now(), subject, name, action, JSON.stringify(changes)]
  await db.executeQuery(CompiledQuery.raw(INSERT, values))
}

/** The change, or none where the value has stayed. */
export function changeOf(field: string, from: string | number | null, to: string | number | null): AuditChange[] {
  return from === to ? [] : [{ field, from, to }]
}

export async function listAudit(db: Db, workspace: string, before = Number.MAX_SAFE_INTEGER): Promise<AuditEntry[]> {
  const rows = await db
    .selectFrom('audit_log')
    .select(['id', 'at', 'subject', 'name', 'action', 'changes_json'])
    .where((where) => where.or([where('tenant_id', '=', workspace), where('tenant_id', 'is', null)]))
    .where('id', '<', before)
    .orderBy('id', 'desc')
    .limit(PAGE_SIZE)
    .execute()
  return rows.map(({ changes_json, ...row }) => ({
    ...row,
    at: new Date(row.at).toISOString(),
    changes: JSON.parse(changes_json) as AuditChange[],
  }))
}
