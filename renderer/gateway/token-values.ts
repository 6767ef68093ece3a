import type { Period } from '#shared/budgets.ts'
import type { TokenSettings, TokenView } from '#shared/gateway.ts'
import { localMinute } from '#shared/local-time.ts'
import type { NameMap } from '#shared/name-maps.ts'

/** A token's dialog, as typed. */
export interface TokenValues {
  name: string
  fallback: string
  maps: NameMap[]
  origins: string
  budget: string
  per: Period
  expires: string
  /** Null is all. */
  models: string[] | null
}

export function valuesOf(token: TokenView | undefined): TokenValues {
  return {
    name: token?.name ?? '',
    fallback: token?.fallback ?? '',
    maps: token?.maps ?? [],
    origins: token?.origins.join(' ') ?? '',
    budget: String(token?.budget?.usd ?? ''),
    per: token?.budget?.per ?? 'day',
    expires: token?.expires_at ? localMinute(token.expires_at) : '',
    models: token?.models ?? null,
  }
}

/** Only what was changed, so that saving undoes no edit that was made elsewhere meanwhile. */
export function changedSettings(before: TokenValues, values: TokenValues): TokenSettings {
  const changed = (field: keyof TokenValues): boolean => values[field] !== before[field]
  const budget = values.budget.trim() || null
  return {
    ...(changed('fallback') && { fallback: values.fallback || null }),
    ...(changed('maps') && { maps: values.maps }),
    ...(changed('origins') && { origins: values.origins.match(/[^\s,，]+/g) }),
    ...(changed('budget') && { budget }),
    ...(budget !== null && (changed('budget') || changed('per')) && { per: values.per }),
    ...(changed('expires') && { expires: values.expires.trim() || null }),
    ...(changed('models') && { models: values.models }),
  }
}
