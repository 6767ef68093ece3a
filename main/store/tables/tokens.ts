import { sql } from 'kysely'
import type { Budget } from '#shared/budgets.ts'
import type { TokenView } from '#shared/gateway.ts'
import type { NameMap } from '#shared/name-maps.ts'
import { ROLE_NAMES } from '#shared/roles.ts'
import { audit, type AuditChange, changeOf } from './audit-log.ts'
import type { Db } from '../schema.ts'
import type { TargetId, TokenRow } from './token-schema.ts'

/** A token's row, with names in place of ids. */
export type StoredToken = Omit<TokenView, 'expired' | 'spend'> & Pick<TokenRow, 'hash'>

/** A model, a route or a role. */
export interface Named {
  id: TargetId
  name: string
}

const ROLE_IDS = sql.join(Object.values(ROLE_NAMES))

export function allTokens(db: Db): Promise<TokenRow[]> {
  return db.selectFrom('gateway_tokens').selectAll().execute()
}

export function originsOf({ origins_json }: TokenRow): string[] {
  return JSON.parse(origins_json) as string[]
}

export function budgetOf({ budget_usd, budget_per }: TokenRow): Budget | null {
  return budget_usd === null ? null : { usd: budget_usd, per: budget_per }
}

/** The models, routes and roles in the token's list that still exist, in its order. Null where it has no list. */
export async function allowedBy(db: Db, { allowed_ids_json }: TokenRow): Promise<Named[] | null> {
  if (allowed_ids_json === null) return null
  const { rows } = await sql<Named>`
    SELECT value AS id, coalesce(model.name, route.name, value) AS name
    FROM json_each(${allowed_ids_json})
    LEFT JOIN model_configs AS model ON model.id = value
    LEFT JOIN routes AS route ON route.id = value
    WHERE coalesce(model.id, route.id) IS NOT NULL OR value IN (${ROLE_IDS})
    ORDER BY json_each.key`.execute(db)
  return rows
}

/** The token's maps whose targets still exist, in its order. */
export async function mapsOf(db: Db, { maps_json }: TokenRow): Promise<(NameMap & { id: TargetId })[]> {
  const { rows } = await sql<NameMap & { id: TargetId }>`
    WITH map AS (
      SELECT key, value ->> 'pattern' AS pattern, coalesce(value ->> 'id', 'default') AS id FROM json_each(${maps_json})
    )
    SELECT pattern, map.id, coalesce(model.name, route.name, map.id) AS target
    FROM map
    LEFT JOIN model_configs AS model ON model.id = map.id
    LEFT JOIN routes AS route ON route.id = map.id
    WHERE coalesce(model.id, route.id) IS NOT NULL OR map.id IN (${ROLE_IDS})
    ORDER BY map.key`.execute(db)
  return rows
}

/** With `name`, lists only that token. */
export async function listTokens(db: Db, workspace: string, name?: string): Promise<StoredToken[]> {
  const rows = await db
    .selectFrom('gateway_tokens as token')
    .leftJoin('model_configs as model', 'model.id', 'fallback_model_id')
    .leftJoin('routes as route', 'route.id', 'fallback_route_id')
    .selectAll('token')
    .select(({ fn }) => fn.coalesce('model.name', 'route.name', 'fallback_role').as('fallback'))
    .where((where) => where.and({ 'token.tenant_id': workspace, 'token.name': name }))
    .orderBy('token.name')
    .execute()
  return Promise.all(
    rows.map(async (row) => ({
      hash: row.hash,
      name: row.name,
      fallback: row.fallback,
      maps: (await mapsOf(db, row)).map(({ pattern, target }) => ({ pattern, target })),
      origins: originsOf(row),
      budget: budgetOf(row),
      models: (await allowedBy(db, row))?.map((allowed) => allowed.name) ?? null,
      expires_at: row.expires_at,
      created_at: row.created_at,
      last_used_at: row.last_used_at,
    })),
  )
}

export async function insertToken(
  db: Db,
  token: Pick<TokenRow, 'hash' | 'tenant_id' | 'name'> & Partial<TokenRow>,
): Promise<StoredToken> {
  const created_at = new Date().toISOString()
  await db
    .insertInto('gateway_tokens')
    .values({ maps_json: '[]', origins_json: '[]', budget_per: 'day', created_at, ...token })
    .execute()
  const created = await readBack(db, token)
  await audit(db, 'token', token, 'created', changesBetween(undefined, created))
  return created
}

export async function updateToken(
  db: Db,
  tenant_id: string,
  token: StoredToken,
  columns: Partial<TokenRow>,
): Promise<StoredToken> {
  if (Object.keys(columns).length === 0) return token
  await db.updateTable('gateway_tokens').set(columns).where('hash', '=', token.hash).execute()
  const subject = { tenant_id, name: token.name }
  const edited = await readBack(db, subject)
  const changes = changesBetween(token, edited)
  if (changes.length > 0) await audit(db, 'token', subject, 'edited', changes)
  return edited
}

/** False where another process has already raised this alert, or the budget has been edited since. */
export async function claimAlert(db: Db, hash: string, { usd, per }: Budget, last_alert: string): Promise<boolean> {
  const { numUpdatedRows } = await db
    .updateTable('gateway_tokens')
    .set({ last_alert })
    .where((where) => where.and({ hash, budget_usd: usd, budget_per: per }))
    .where('last_alert', 'is not', sql<string>`${last_alert}`)
    .executeTakeFirst()
  return numUpdatedRows > 0
}

/** Does nothing where there is no such token. */
export async function deleteToken(db: Db, hash: string): Promise<void> {
  const deleted = await db.deleteFrom('gateway_tokens').where('hash', '=', hash).returningAll().executeTakeFirst()
  if (deleted) await audit(db, 'token', deleted, 'revoked')
}

/** Another process may already have written a later use. */
export async function saveLastUse(db: Db, hash: string, at: string): Promise<void> {
  const last_used_at = sql<string>`max(coalesce(last_used_at, ''), ${at})`
  await db.updateTable('gateway_tokens').set({ last_used_at }).where('hash', '=', hash).execute()
}

async function readBack(db: Db, { tenant_id, name }: Pick<TokenRow, 'tenant_id' | 'name'>): Promise<StoredToken> {
  const [token] = await listTokens(db, tenant_id, name)
  if (!token) throw new Error('A token that was just written is missing')
  return token
}

function changesBetween(before: StoredToken | undefined, after: StoredToken): AuditChange[] {
  const change = (field: string, valueOf: (token: StoredToken) => string | number | null): AuditChange[] =>
    changeOf(field, before ? valueOf(before) : null, valueOf(after))
  return [
    ...change('fallback', ({ fallback }) => fallback),
    ...change('maps', ({ maps }) => maps.map(({ pattern, target }) => `${pattern}=${target}`).join(', ') || null),
    ...change('origins', ({ origins }) => origins.join(', ') || null),
    ...change('budget_usd', ({ budget }) => budget?.usd ?? null),
    ...change('per', ({ budget }) => budget?.per ?? null),
    ...change('models', ({ models }) => models && (models.join(', ') || '–')),
    ...change('expires_at', ({ expires_at }) => expires_at),
  ]
}
