import { useSyncExternalStore } from 'react'
import { api } from '#renderer/transport.ts'
import type { Topic } from '#shared/contract.ts'
import { FROM_STORE, queryClient } from './queries.ts'

const RECONNECT_MS = 1000
const PAUSE_PER_MODEL_MS = 3
const LONGEST_PAUSE_MS = 600

const sleep = (ms: number): Promise<void> => new Promise((resolve) => setTimeout(resolve, ms))

const connection = new EventTarget()
let connectionFailure: unknown = null

function setConnectionFailure(failure: unknown): void {
  connectionFailure = failure
  connection.dispatchEvent(new Event('change'))
}

function onConnectionChange(listener: () => void): () => void {
  connection.addEventListener('change', listener)
  return () => connection.removeEventListener('change', listener)
}

/** Why the core cannot be reached, or null while it can. */
export function useConnectionFailure(): unknown {
  return useSyncExternalStore(onConnectionChange, () => connectionFailure)
}

const LISTS: Topic[] = ['models', 'keys', 'verification', 'jobs', 'health']

/** These topics are read as whole lists, so the more models there are, the longer the pause between two reads. */
function pauseAfter(topic: Topic): number {
  if (!LISTS.includes(topic)) return 0
  const lists = queryClient.getQueriesData({ queryKey: ['models'] })
  const models = Math.max(0, ...lists.map(([, list]) => (Array.isArray(list) ? list.length : 0)))
  return Math.min(models * PAUSE_PER_MODEL_MS, LONGEST_PAUSE_MS)
}

const stale = new Set<Topic>()
const refreshing = new Set<Topic>()

/** Refetches a topic's queries. Events that arrive meanwhile are merged into one further refetch. */
async function refresh(topic: Topic): Promise<void> {
  stale.add(topic)
  if (refreshing.has(topic)) return
  refreshing.add(topic)
  const filter = topic === 'store' ? FROM_STORE : { queryKey: [topic] }
  while (stale.delete(topic)) {
    // A first read that is still under way may predate the change, and invalidating would merely join it.
    const underWay = queryClient.getQueryCache().findAll({ ...filter, fetchStatus: 'fetching' })
    await Promise.allSettled(underWay.map((query) => Promise.resolve(query.promise)))
    await queryClient.invalidateQueries(filter)
    await sleep(pauseAfter(topic))
  }
  refreshing.delete(topic)
}

const opening = Promise.withResolvers<void>()

/** The feed's first event invalidates every query, so a query that starts before this resolves is fetched twice. */
export const feedOpened: Promise<void> = opening.promise

/** Keeps every query current for as long as the page lives. */
export async function followEvents(): Promise<never> {
  for (;;) {
    try {
      for await (const event of await api.events()) {
        setConnectionFailure(null)
        void refresh(event.topic).then(opening.resolve)
        // Providers are read with the health of their keys, so either topic makes them stale.
        if (event.topic === 'models') void refresh('keys')
        // Runs are read with the names of their models.
        if (event.topic === 'models') void refresh('suites')
        // Tokens are read with what they have spent and with the names of their models.
        if (event.topic === 'activity' || event.topic === 'models') void refresh('gateway')
        // Calls, tests, edits and budgets all bear on health and alerts.
        if (['activity', 'models', 'gateway'].includes(event.topic)) void refresh('health')
      }
    } catch (failure) {
      setConnectionFailure(failure)
      opening.resolve()
    }
    await sleep(RECONNECT_MS)
  }
}
