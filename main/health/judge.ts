// Decides whether the rollout guard warns or pauses, from this round's breaches and the rounds before. It is pure.
import type { News } from '#main/store/tables/alerts.ts'
import type { GuardSamples } from '#main/store/call-log/health.ts'
import { isAt, type Place, type RolloutState } from '#main/store/tables/rollouts.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { Settings } from '#shared/settings.ts'
import { examine, type Finding } from './rules.ts'

const MINUTE_MS = 60_000
export const ROUND_MS = 5 * MINUTE_MS
/** Rounds further apart, as around a night's sleep, are not in a row. */
const IN_A_ROW_MS = 15 * MINUTE_MS
/** After this long without a breach, a pause can be lifted, and the same warning is raised again. */
const QUIET_MS = 60 * MINUTE_MS

export interface Judgement {
  place: Place
  before: RolloutState | undefined
  /** Undefined where nothing is left to show or remember. */
  after: RolloutState | undefined
  news: News | undefined
}

export function judge(samples: GuardSamples, settings: Settings, earlier: RolloutState[], now: number): Judgement[] {
  const places = new Map<string, Place>()
  for (const { tenant_id, api_protocol, endpoint_host } of [...earlier, ...samples.windows]) {
    const place = { tenant_id, api_protocol, endpoint_host }
    places.set(JSON.stringify(place), place)
  }
  return [...places.values()].map((place) => {
    const before = earlier.find((state) => isAt(state, place))
    return advance(place, before, examine(place, samples, settings), now)
  })
}

function advance(
  place: Place,
  before: RolloutState | undefined,
  { samples, breaches }: Finding,
  now: number,
): Judgement {
  const serious = breaches.filter(({ warns_only }) => !warns_only)
  const previous = before && Math.abs(now - before.judged_at) <= IN_A_ROW_MS ? before.breaches : []
  const repeated = serious.filter(({ rule }) => previous.some((breach) => breach.rule === rule && !breach.warns_only))

  let pause = before?.pause ?? null
  const pauses = !pause && repeated.length > 0
  if (pauses) pause = { since: now, last_breach_at: now }
  // A breach in the future was dated before the clock was set back, and must not lengthen the pause.
  else if (pause && (serious.length > 0 || pause.last_breach_at > now)) pause = { ...pause, last_breach_at: now }

  const known = Object.fromEntries(
    Object.entries(before?.warned ?? {}).filter(([, at]) => Math.abs(now - at) < QUIET_MS),
  )
  const fresh = breaches.filter(({ rule }) => !(rule in known))
  const warned = { ...known, ...Object.fromEntries(breaches.map(({ rule }) => [rule, now])) }

  const { api_protocol, endpoint_host } = place
  let news: News | undefined
  if (pauses) news = { kind: 'paused', api_protocol, endpoint_host, breaches: repeated }
  else if (fresh.length > 0) news = { kind: 'warning', api_protocol, endpoint_host, breaches: fresh }

  const matters = samples > 0 || pause !== null || Object.keys(warned).length > 0
  const after = matters ? { ...place, judged_at: now, samples, breaches, warned, pause } : undefined
  return { place, before, after, news }
}

export function resumableAt(pause: NonNullable<RolloutState['pause']>): number {
  return pause.last_breach_at + QUIET_MS
}

export function resumed(state: RolloutState | undefined, now: number): RolloutState {
  if (!state?.pause) throw new ModelbayError('INPUT_INVALID', { reason: 'rollout_not_paused' })
  const minutes = Math.ceil((resumableAt(state.pause) - now) / MINUTE_MS)
  if (minutes > 0) throw new ModelbayError('MODEL_ROLLOUT_PAUSED', { reason: 'resume_too_soon', params: { minutes } })
  return { ...state, pause: null }
}
