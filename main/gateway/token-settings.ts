// Checks what a user asks of a token, and gives the columns that hold it.
import { findNamed } from '#main/models/role-holders.ts'
import type { Db } from '#main/store/schema.ts'
import { findModel } from '#main/store/tables/model-configs.ts'
import { findRoute } from '#main/store/tables/routes.ts'
import type { StoredMap, TargetId, TokenRow } from '#main/store/tables/token-schema.ts'
import { type Budget, parseDollars, PERIODS } from '#shared/budgets.ts'
import { invalidInput, ModelbayError } from '#shared/errors.ts'
import type { TokenSettings } from '#shared/gateway.ts'
import { localMinute } from '#shared/local-time.ts'
import type { NameMap } from '#shared/name-maps.ts'
import { roleNamed } from '#shared/roles.ts'
import { normalOrigin } from './origins.ts'

const MAX_ORIGINS = 32
const MAX_MAPS = 100
const MAX_PATTERN_LENGTH = 256
const MAX_MODELS = 1000
const MIN_BUDGET_USD = 0.000_001
const MAX_BUDGET_USD = 1_000_000

const UNIT_MS: Record<string, number> = { s: 1000, m: 60_000, h: 3_600_000, d: 86_400_000, w: 604_800_000 }
const DURATION = /^(\d+(?:\.\d+)?)([smhdw])$/
const DATE = /^(\d{4}-\d\d-\d\d)(?:[T ](\d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[+-]\d\d:\d\d)?))?$/

type Columns = Partial<TokenRow>

/** What `settings` leaves out is left out here too. `saved` is the budget that the token has now. */
export async function readSettings(
  db: Db,
  workspace: string,
  settings: TokenSettings,
  saved: Budget | null = null,
): Promise<Columns> {
  const { fallback, maps, origins, models, expires } = settings
  return {
    ...(origins !== undefined && { origins_json: JSON.stringify(readOrigins(origins ?? [])) }),
    ...readBudgetColumns(settings, saved),
    ...(expires !== undefined && { expires_at: expires === null ? null : readExpiry(expires) }),
    ...(models !== undefined && { allowed_ids_json: models && JSON.stringify(await findIds(db, workspace, models)) }),
    ...(maps !== undefined && { maps_json: JSON.stringify(await readMaps(db, workspace, maps ?? [])) }),
    ...(fallback !== undefined && (await findFallback(db, workspace, fallback))),
  }
}

export function readBudget(typed: number | string): number {
  const usd = typeof typed === 'string' ? parseDollars(typed) : typed
  if (usd >= MIN_BUDGET_USD && usd <= MAX_BUDGET_USD) return usd
  throw invalidInput('budget', 'budget_invalid', { max: MAX_BUDGET_USD.toLocaleString('en') })
}

/** Takes a span from now, a local day that it lasts through, or a moment. Gives ISO 8601. */
export function readExpiry(typed: string, now = Date.now()): string {
  const [, count, unit = ''] = DURATION.exec(typed.trim()) ?? []
  const at = new Date(count ? now + Number(count) * (UNIT_MS[unit] ?? Number.NaN) : timeOf(typed.trim()))
  if (!(at.getUTCFullYear() <= 9999)) throw invalidInput('expires', 'expiry_invalid')
  if (at.getTime() <= now) throw invalidInput('expires', 'expiry_past')
  return at.toISOString()
}

function timeOf(text: string): number {
  const [, day, time = '23:59:59.999'] = DATE.exec(text) ?? []
  const noon = new Date(`${day}T12:00`)
  // Date takes 30 February for a day in March.
  const isReal = day && !Number.isNaN(noon.getTime()) && localMinute(noon).startsWith(day)
  return isReal ? Date.parse(`${day}T${time}`) : Number.NaN
}

function readBudgetColumns({ budget, per }: TokenSettings, saved: Budget | null): Columns {
  if (budget === undefined && per === undefined) return {}
  const budget_usd = budget === undefined ? (saved?.usd ?? null) : budget === null ? null : readBudget(budget)
  const budget_per = PERIODS.find((period) => period === (per ?? saved?.per ?? 'day'))
  if (!budget_per) throw invalidInput('per', 'period_invalid')
  if (per !== undefined && budget_usd === null) throw invalidInput('per', 'period_without_budget')
  return { budget_usd, budget_per }
}

function readOrigins(typed: readonly string[]): string[] {
  const origins = [...new Set(typed.map(normalOrigin))]
  if (origins.length > MAX_ORIGINS) throw invalidInput('origins', 'origins_too_many', { max: MAX_ORIGINS })
  return origins
}

async function findTarget(db: Db, workspace: string, name: string): Promise<{ id: TargetId } | undefined> {
  return (await findNamed(db, workspace, { name })) ?? (roleNamed(name) && { id: name })
}

async function readMaps(db: Db, workspace: string, maps: readonly NameMap[]): Promise<StoredMap[]> {
  if (maps.length > MAX_MAPS) throw invalidInput('maps', 'maps_too_many', { max: MAX_MAPS })
  const stored: StoredMap[] = []
  for (const [index, { pattern: typed, target }] of maps.entries()) {
    const pattern = typed.trim()
    const params = { position: index + 1, max: MAX_PATTERN_LENGTH }
    if (pattern === '' || pattern.length > MAX_PATTERN_LENGTH) throw invalidInput('maps', 'map_pattern_invalid', params)
    const found = await findTarget(db, workspace, target)
    if (!found)
      throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { field: 'maps', reason: 'map_target_unknown', params })
    stored.push({ pattern, id: found.id })
  }
  return stored
}

async function findIds(db: Db, workspace: string, names: readonly string[]): Promise<string[]> {
  if (names.length === 0 || names.length > MAX_MODELS) throw invalidInput('models', 'models_count', { max: MAX_MODELS })
  const ids = new Set<string>()
  for (const [index, name] of names.entries()) {
    const found = await findTarget(db, workspace, name)
    const params = { position: index + 1 }
    if (!found) throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { field: 'models', reason: 'models_unknown', params })
    ids.add(found.id)
  }
  return [...ids]
}

async function findFallback(db: Db, workspace: string, name: string | null): Promise<Columns> {
  if (name === null) return { fallback_model_id: null, fallback_route_id: null, fallback_role: null }
  const model = await findModel(db, workspace, { name })
  const route = await findRoute(db, workspace, { name })
  if (!model && !route && !roleNamed(name)) {
    throw new ModelbayError('MODEL_CONFIG_NOT_FOUND', { field: 'fallback', reason: 'token_fallback_unknown' })
  }
  return {
    fallback_model_id: model?.id ?? null,
    fallback_route_id: route?.id ?? null,
    fallback_role: model || route ? null : name,
  }
}
