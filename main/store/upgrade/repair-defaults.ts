import type { Database } from 'better-sqlite3'

export interface DefaultClaim {
  id: string
  enabled: boolean | number
  /** ISO 8601 in UTC, so that later sorts higher. */
  updated_at: string
}

/** Of the models that claim to be one workspace's default: the enabled one changed last, then the lowest id. */
export function survivingDefault<Claim extends DefaultClaim>(claims: readonly Claim[]): Claim | undefined {
  return claims
    .filter(({ enabled }) => enabled)
    .toSorted((a, b) => compare(b.updated_at, a.updated_at) || compare(a.id, b.id))[0]
}

/** Leaves each workspace at most one default, and gives the ids of the models that no longer are. */
export function clearDuplicateDefaults(sqlite: Database): string[] {
  const claims = sqlite
    .prepare<[], DefaultClaim & { tenant_id: string }>(
      'SELECT id, tenant_id, enabled, updated_at FROM model_configs WHERE is_default = 1',
    )
    .all()
  const losers = claims.filter(
    (claim) => claim !== survivingDefault(claims.filter(({ tenant_id }) => tenant_id === claim.tenant_id)),
  )
  const clear = sqlite.prepare('UPDATE model_configs SET is_default = 0 WHERE id = ?')
  for (const { id } of losers) clear.run(id)
  return losers.map(({ id }) => id)
}

function compare(a: string, b: string): number {
  return Number(a > b) - Number(a < b)
}
