import { sql } from 'kysely'
import type { TokenView } from '#shared/gateway.ts'
import { audit, changeOf } from './audit-log.ts'
import type { Db, TokenRow } from '../schema.ts'

export function allTokens(db: Db): Promise<TokenRow[]> {
  return db.selectFrom('gateway_tokens').selectAll().execute()
}

export function listTokens(db: Db, workspace: string): Promise<(TokenView & { hash: string })[]> {
  return db
    .selectFrom('gateway_tokens as token')
    .leftJoin('model_configs as model', 'model.id', 'fallback_model_id')
    .leftJoin('routes as route', 'route.id', 'fallback_route_id')
    .select(['hash', 'token.name', 'token.created_at', 'last_used_at'])
    .select(({ fn }) => fn.coalesce('model.name', 'route.name').as('fallback'))
    .where('token.tenant_id', '=', workspace)
    .orderBy('token.name')
    .execute()
}

export async function insertToken(db: Db, token: TokenRow, fallback: string | null): Promise<void> {
  await db.insertInto('gateway_tokens').values(token).execute()
  await audit(db, 'token', token, 'created', changeOf('fallback', null, fallback))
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
