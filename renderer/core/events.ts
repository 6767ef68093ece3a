import { useSyncExternalStore } from 'react'
import { api } from '#renderer/transport.ts'
import type { Topic } from '#shared/contract.ts'
import { queryClient } from './queries.ts'

const RECONNECT_MS = 1000

const connection = new EventTarget()
let lost = false

function setLost(value: boolean): void {
  lost = value
  connection.dispatchEvent(new Event('change'))
}

function onConnectionChange(listener: () => void): () => void {
  connection.addEventListener('change', listener)
  return () => connection.removeEventListener('change', listener)
}

export function useConnectionLost(): boolean {
  return useSyncExternalStore(onConnectionChange, () => lost)
}

const stale = new Set<Topic>()
const refreshing = new Set<Topic>()

/** One read per topic at a time, and one more if it changed meanwhile: a fast stream neither starves nor floods. */
async function refresh(topic: Topic): Promise<void> {
  stale.add(topic)
  if (refreshing.has(topic)) return
  refreshing.add(topic)
  const filter = topic === 'store' ? {} : { queryKey: [topic] }
  while (stale.delete(topic)) {
    // A first read that is still under way may predate the change, and invalidating would merely join it.
    const underWay = queryClient.getQueryCache().findAll({ ...filter, fetchStatus: 'fetching' })
    await Promise.allSettled(underWay.map((query) => Promise.resolve(query.promise)))
    await queryClient.invalidateQueries(filter)
  }
  refreshing.delete(topic)
}

/** Keeps every query current for as long as the page lives. */
export async function followEvents(): Promise<never> {
  for (;;) {
    try {
      for await (const event of await api.events()) {
        setLost(false)
        void refresh(event.topic)
      }
    } catch {
      setLost(true)
    }
    await new Promise((resolve) => setTimeout(resolve, RECONNECT_MS))
  }
}
