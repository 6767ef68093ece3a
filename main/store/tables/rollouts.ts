import { ModelbayError } from '#shared/errors.ts'
import type { Breach, GuardRule } from '#shared/health.ts'
import { audit } from './audit-log.ts'
import type { RolloutRow } from './health-schema.ts'
import type { Db, ModelConfig } from '../schema.ts'

/** One protocol at one host, in one workspace. */
export type Place = Pick<RolloutRow, 'tenant_id' | 'api_protocol' | 'endpoint_host'>

export interface RolloutState extends Place {
  judged_at: number
  samples: number
  breaches: Breach[]
  /** When each rule that the user has been told of was last breached. */
  warned: Partial<Record<GuardRule, number>>
  pause: { since: number; last_breach_at: number } | null
}

export type Located = Pick<ModelConfig, 'tenant_id' | 'api_protocol' | 'base_url'>

export function placeOf({ tenant_id, api_protocol, base_url }: Located): Place {
  return { tenant_id, api_protocol, endpoint_host: URL.parse(base_url)?.host ?? '' }
}

export function isAt(one: Place, other: Place): boolean {
  return (
    one.tenant_id === other.tenant_id &&
    one.api_protocol === other.api_protocol &&
    one.endpoint_host === other.endpoint_host
  )
}

/** With no `wanted`, those of every workspace. */
export async function listRollouts(db: Db, wanted: Partial<Place> = {}): Promise<RolloutState[]> {
  const rows = await db
    .selectFrom('rollouts')
    .selectAll()
    .where((where) => where.and(wanted))
    .orderBy('endpoint_host')
    .orderBy('api_protocol')
    .execute()
  return rows.map(({ breaches_json, warned_json, pause_json, ...row }) => ({
    ...row,
    breaches: JSON.parse(breaches_json) as Breach[],
    warned: JSON.parse(warned_json) as RolloutState['warned'],
    pause: JSON.parse(pause_json) as RolloutState['pause'],
  }))
}

export async function listPaused(db: Db, tenant_id: string): Promise<Place[]> {
  return (await listRollouts(db, { tenant_id })).filter(({ pause }) => pause)
}

export async function saveRollout(db: Db, before: RolloutState | undefined, after: RolloutState): Promise<void> {
  const { breaches, warned, pause, ...columns } = after
  await db
    .replaceInto('rollouts')
    .values({
      ...columns,
      breaches_json: JSON.stringify(breaches),
      warned_json: JSON.stringify(warned),
      pause_json: JSON.stringify(pause),
    })
    .execute()
  if (Boolean(pause) === Boolean(before?.pause)) return
  const name = `${after.api_protocol} @ ${after.endpoint_host}`
  await audit(db, 'rollout', { tenant_id: after.tenant_id, name }, pause ? 'paused' : 'resumed')
}

export async function deleteRollout(db: Db, { tenant_id, api_protocol, endpoint_host }: Place): Promise<void> {
  await db
    .deleteFrom('rollouts')
    .where((where) => where.and({ tenant_id, api_protocol, endpoint_host }))
    .execute()
}

export async function refuseIfPaused(
  db: Db,
  tenant_id: string,
  models: Located[],
  field: string | null = null,
): Promise<void> {
  const paused = (await listPaused(db, tenant_id)).find((place) => models.some((model) => isAt(place, placeOf(model))))
  if (paused) throw new ModelbayError('MODEL_ROLLOUT_PAUSED', { field, api_protocol: paused.api_protocol })
}

/** When any process last began a round of the guard. */
export async function lastRound(db: Db): Promise<number | undefined> {
  return (await db.selectFrom('guard_round').select('claimed_at').executeTakeFirst())?.claimed_at
}

export async function claimRound(db: Db, claimed_at: number): Promise<void> {
  await db.replaceInto('guard_round').values({ only_row: 1, claimed_at }).execute()
}
