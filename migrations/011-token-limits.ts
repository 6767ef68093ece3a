// What a token has spent is not here, but in its ledger beside the store.
export default `
  ALTER TABLE gateway_tokens ADD COLUMN budget_usd REAL CHECK (budget_usd > 0);
  ALTER TABLE gateway_tokens ADD COLUMN budget_per TEXT NOT NULL DEFAULT 'day'
    CHECK (budget_per IN ('day', 'month', 'total'));
  ALTER TABLE gateway_tokens ADD COLUMN last_alert TEXT;
  ALTER TABLE gateway_tokens ADD COLUMN allowed_ids_json TEXT CHECK (json_type(allowed_ids_json) = 'array');
  ALTER TABLE gateway_tokens ADD COLUMN expires_at TEXT;
`
