import type { Changes } from '#main/events/changes.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { insertAlert } from '#main/store/tables/alerts.ts'
import { attribute } from '#main/store/tables/audit-log.ts'
import type { GuardSamples } from '#main/store/call-log/health.ts'
import {
  claimRound,
  deleteRollout,
  lastRound,
  listRollouts,
  type Place,
  type RolloutState,
  saveRollout,
} from '#main/store/tables/rollouts.ts'
import type { Db } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { listWorkspaces, requireWorkspace } from '#main/store/tables/workspaces.ts'
import type { Rollout } from '#shared/health.ts'
import { judge, type Judgement, resumableAt, resumed, ROUND_MS } from './judge.ts'

/** Applies the guard's judgements to the store. Every process may try: the one that claims a round runs it. */
export class Guard {
  readonly #store: Store
  readonly #changes: Changes
  readonly #settings: SettingsService

  constructor(store: Store, changes: Changes, settings: SettingsService) {
    this.#store = store
    this.#changes = changes
    this.#settings = settings
  }

  rollouts(tenant_id: string): Promise<Rollout[]> {
    return this.#store.read(async (db) => {
      await requireWorkspace(db, tenant_id)
      return (await listRollouts(db, { tenant_id })).map(viewOf)
    })
  }

  async judgeIfDue(): Promise<void> {
    const round = await this.#claim()
    if (!round) return
    const { now, last } = round
    const samples = await this.#samples(now, last)
    const settings = await this.#settings.get()
    await this.#store.write(async (db) => {
      // If this process was suspended meanwhile, another has judged a later round.
      if ((await lastRound(db)) !== now) return
      attribute(db, 'guard')
      // A workspace may have been deleted since the samples were read.
      const workspaces = new Set((await listWorkspaces(db)).map(({ name }) => name))
      for (const judgement of judge(samples, settings, await listRollouts(db), now)) {
        if (workspaces.has(judgement.place.tenant_id)) await keep(db, judgement, now)
      }
    })
    this.#changes.announce('health')
  }

  async resume(place: Place): Promise<Rollout> {
    // No process may have been up to see the latest calls.
    await this.judgeIfDue()
    const state = await this.#store.write(async (db) => {
      await requireWorkspace(db, place.tenant_id)
      const [before] = await listRollouts(db, place)
      const after = resumed(before, Date.now())
      await saveRollout(db, before, after)
      return after
    })
    this.#changes.announce('health')
    return viewOf(state)
  }

  /** An idle process does not start the call log's thread only to learn that there were no calls. */
  async #samples(now: number, last: number | undefined): Promise<GuardSamples> {
    const { calls } = this.#store
    if (await calls.runHere('isGuardWindowEmpty', now)) return { windows: [], fresh: [], baselines: [] }
    return calls.run('guardSamples', { now, lastRound: last })
  }

  /** Gives the times of this round and the last, if one is due and this process has it. */
  async #claim(): Promise<{ now: number; last: number | undefined } | undefined> {
    // A read comes first, so that the write lock is taken only when a round is due.
    if (!(await this.#store.read(isDue))) return undefined
    return this.#store.write(async (db) => {
      if (!(await isDue(db))) return undefined
      const round = { now: Date.now(), last: await lastRound(db) }
      await claimRound(db, round.now)
      return round
    })
  }
}

/** The last round is in the future if the clock has been set back. */
async function isDue(db: Db): Promise<boolean> {
  const last = await lastRound(db)
  return last === undefined || Math.abs(Date.now() - last) >= ROUND_MS
}

async function keep(db: Db, { place, before, after, news }: Judgement, now: number): Promise<void> {
  await (after ? saveRollout(db, before, after) : deleteRollout(db, place))
  if (news) await insertAlert(db, place.tenant_id, now, news)
}

function viewOf({ api_protocol, endpoint_host, judged_at, samples, breaches, pause }: RolloutState): Rollout {
  return {
    api_protocol,
    endpoint_host,
    judged_at: new Date(judged_at).toISOString(),
    samples,
    breaches,
    paused_at: pause && new Date(pause.since).toISOString(),
    resumable_at: pause && new Date(resumableAt(pause)).toISOString(),
  }
}
