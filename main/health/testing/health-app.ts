import { fork } from 'node:child_process'
import { once } from 'node:events'
import { onTestFinished, vi } from 'vitest'
import { COMPILE_CACHE } from '#e2e/support/compile-cache.ts'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { type App, createApp } from '#main/app.ts'
import type { Platform } from '#main/platform.ts'
import { saveRollout } from '#main/store/tables/rollouts.ts'
import { openStore } from '#main/store/store.ts'
import type { NewModel } from '#shared/models.ts'

export const workspace = 'default'
export const RESPONSES = 'openai_responses'

export function pass(minutes: number): void {
  vi.setSystemTime(Date.now() + minutes * 60_000)
}

/** The real core and an endpoint, under a clock that moves only by `pass`. All go when the test ends. */
export async function openHealthApp() {
  vi.useFakeTimers({ toFake: ['Date'], now: new Date('2030-01-01T00:00:00Z') })
  const [core, server] = await Promise.all([openTestApp(), startContractServer()])
  const store = await openStore(core.home, core.app.log)
  const others: App[] = []
  onTestFinished(async () => {
    vi.useRealTimers()
    await Promise.all([store.close(), server.close(), ...others.map((other) => other.close())])
    await core.close()
  })
  const place = {
    tenant_id: workspace,
    api_protocol: RESPONSES,
    endpoint_host: new URL(server.baseUrl(RESPONSES)).host,
  }
  return {
    ...core,
    addInService: (model: NewModel) => core.addInService(model),
    server,
    store,
    place,
    /** A core with a connection of its own, as another process has. */
    openAnother: async (abilities: Partial<Platform> = {}) => {
      const other = await createApp({ ...core.app.platform, ...abilities })
      others.push(other)
      return other
    },
    /** Starts two processes, and gives the function that has both do what is due at the same moment. */
    startRivals: async () => {
      const rivals = [1, 2].map(() =>
        fork('e2e/integration/drills/health-rival.ts', { env: { ...core.env, ...COMPILE_CACHE }, execArgv: [] }),
      )
      const answers = () => Promise.all(rivals.map((rival) => once(rival, 'message')))
      onTestFinished(async () => {
        await Promise.all(rivals.filter((rival) => rival.kill()).map((rival) => once(rival, 'exit')))
      })
      await answers()
      return async () => {
        for (const rival of rivals) rival.send(Date.now())
        await answers()
      }
    },
    pause: () => {
      const now = Date.now()
      const pause = { since: now, last_breach_at: now }
      const state = { ...place, judged_at: now, samples: 100, breaches: [], warned: {}, pause }
      return store.write((db) => saveRollout(db, undefined, state))
    },
  }
}
