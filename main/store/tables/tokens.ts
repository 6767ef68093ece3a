import { sql } from 'kysely'
import type { TokenView } from '#shared/gateway.ts'
import { audit, changeOf } from './audit-log.ts'
import type { Db } from '../schema.ts'
import type { TokenRow } from './token-schema.ts'

export function allTokens(db: Db): Promise<TokenRow[]> {
  return db.selectFrom('gateway_tokens').selectAll().execute()
}

export function originsOf({ origins_json }: Pick<TokenRow, 'origins_json'>): string[] {
  return JSON.parse(origins_json) as string[]
}

export async function listTokens(db: Db, workspace: string): Promise<(TokenView & { hash: string })[]> {
  const rows = await db
    .selectFrom('gateway_tokens as token')
    .leftJoin('model_configs as model', 'model.id', 'fallback_model_id')
    .leftJoin('routes as route', 'route.id', 'fallback_route_id')
    .select(['hash', 'token.name', 'token.created_at', 'last_used_at', 'origins_json'])
    .select(({ fn }) => fn.coalesce('model.name', 'route.name').as('fallback'))
    .where('token.tenant_id', '=', workspace)
    .orderBy('token.name')
    .execute()
  return rows.map((row) => ({ ...row, origins: originsOf(row) }))
}

export async function insertToken(db: Db, token: TokenRow, { fallback, origins }: TokenView): Promise<void> {
  await db.insertInto('gateway_tokens').values(token).execute()
  await audit(db, 'token', token, 'created', [
    ...changeOf('fallback', null, fallback),
    ...changeOf('origins', null, origins.join(', ') || null),
  ])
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
