import type { Period } from '#shared/budgets.ts'

/** The id of a model or a route, or a role's name such as `default:fast`. */
export type TargetId = string

export interface StoredMap {
  pattern: string
  /** Unset is the default. */
  id?: TargetId
}

export interface TokenRow {
  hash: string
  tenant_id: string
  name: string
  fallback_model_id: string | null
  fallback_route_id: string | null
  /** Such as `default:fast`. */
  fallback_role: string | null
  /** A list of `StoredMap`. */
  maps_json: string
  /** The web origins whose pages may use the token. */
  origins_json: string
  budget_usd: number | null
  budget_per: Period
  /** The budget and the period that the last alert was about. */
  last_alert: string | null
  /** A list of `TargetId`, some of which may have been deleted. Null allows all. */
  allowed_ids_json: string | null
  expires_at: string | null
  created_at: string
  last_used_at: string | null
}

export interface TokenTables {
  gateway_tokens: TokenRow
}
