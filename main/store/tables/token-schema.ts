export interface TokenRow {
  hash: string
  tenant_id: string
  name: string
  fallback_model_id: string | null
  fallback_route_id: string | null
  /** The web origins whose pages may use the token. */
  origins_json: string
  created_at: string
  last_used_at: string | null
}

export interface TokenTables {
  gateway_tokens: TokenRow
}
