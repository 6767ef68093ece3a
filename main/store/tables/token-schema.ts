import type { Period } from '#shared/budgets.ts'

/** Without an id, the target is the default. */
export interface StoredMap {
  pattern: string
  id?: string
}

export interface TokenRow {
  hash: string
  tenant_id: string
  name: string
  fallback_model_id: string | null
  fallback_route_id: string | null
  /** A list of `StoredMap`. */
  maps_json: string
  /** The web origins whose pages may use the token. */
  origins_json: string
  budget_usd: number | null
  budget_per: Period
  /** The budget and the period that the last alert was about. */
  last_alert: string | null
  /** Ids of models and routes, some of which may have been deleted. Null allows all. */
  allowed_ids_json: string | null
  expires_at: string | null
  created_at: string
  last_used_at: string | null
}

export interface TokenTables {
  gateway_tokens: TokenRow
}
