import { getEnvironmentData, setEnvironmentData } from 'node:worker_threads'
import { CompiledQuery } from 'kysely'
import type { AuditEntry, AuditSource } from '#shared/health.ts'
import type { Db } from '../schema.ts'

export type AuditChange = AuditEntry['changes'][number]

const PAGE_SIZE = 100
// An import runs this for every model, and building a query costs more than running it.
const INSERT = `insert into audit_log (tenant_id, at, source, subject, name, action, changes_json)
  values (?, ?, ?, ?, ?, ?, ?)`
const SERVES_WINDOW = 'modelbay_serves_window'

const sources = new WeakMap<Db, AuditSource>()

/** From now on, changes by this process and by the threads that it starts are the window's, not the command line's. */
export function attributeToWindow(): void {
  setEnvironmentData(SERVES_WINDOW, true)
}

/** Sets the source of a transaction's changes, where no person asked for them. */
export function attribute(transaction: Db, source: AuditSource): void {
  sources.set(transaction, source)
}

/** Call it in the transaction that makes the change, so that neither is kept without the other. */
export async function audit(
  db: Db,
  subject: AuditEntry['subject'],
  { tenant_id, name }: { tenant_id: string | null; name: string },
  action: AuditEntry['action'],
  changes: AuditChange[] = [],
): Promise<void> {
  const source = sources.get(db) ?? (getEnvironmentData(SERVES_WINDOW) ? 'window' : 'command_line')
  const values = [tenant_id, Date.now(), source, subject, name, action, JSON.stringify(changes)]
  await db.executeQuery(CompiledQuery.raw(INSERT, values))
}

/** The change, or none where the value has stayed. */
export function changeOf(field: string, from: string | number | null, to: string | number | null): AuditChange[] {
  return from === to ? [] : [{ field, from, to }]
}

export async function listAudit(db: Db, workspace: string, before = Number.MAX_SAFE_INTEGER): Promise<AuditEntry[]> {
  const rows = await db
    .selectFrom('audit_log')
    .select(['id', 'at', 'source', 'subject', 'name', 'action', 'changes_json'])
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
