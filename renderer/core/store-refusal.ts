import { notifyManager } from '@tanstack/react-query'
import { useSyncExternalStore } from 'react'
import { isStoreRefusal } from './error-info.ts'
import { queryClient } from './queries.ts'

const queries = queryClient.getQueryCache()

const onQueryChange = (listener: () => void): (() => void) => queries.subscribe(notifyManager.batchCalls(listener))

/** Why the store can no longer be read, though the screen still shows what it last held. */
export function useStoreRefusal(): unknown {
  return useSyncExternalStore(
    onQueryChange,
    () => queries.findAll({ type: 'active' }).find(({ state }) => isStoreRefusal(state.error))?.state.error,
  )
}
