import {
  type InfiniteData,
  keepPreviousData,
  useInfiniteQuery,
  type UseInfiniteQueryResult,
} from '@tanstack/react-query'
import { useEffect } from 'react'
import { queryClient } from '#renderer/core/queries.ts'
import { api } from '#renderer/transport.ts'
import type { ActivityFilter } from '#shared/activity.ts'

type Pages = InfiniteData<Awaited<ReturnType<typeof api.activity.calls>>>

const keyOf = (filter: ActivityFilter): unknown[] => ['activity', 'log', filter]

/** While `isPaused`, older pages still load but new calls wait, so that no row moves under the reader. */
export function useLog(filter: ActivityFilter, isPaused: boolean): UseInfiniteQueryResult<Pages> {
  useEffect(() => {
    if (isPaused) return
    // A refresh reads every loaded page again, and only the first is in sight.
    const queryKey = keyOf(filter)
    const loaded = queryClient.getQueryData<Pages>(queryKey)
    if (!loaded || loaded.pages.length === 1) return
    queryClient.setQueryData(queryKey, { pages: loaded.pages.slice(0, 1), pageParams: [undefined] })
    void queryClient.invalidateQueries({ queryKey })
  }, [filter, isPaused])
  return useInfiniteQuery({
    queryKey: keyOf(filter),
    queryFn: ({ pageParam }) => api.activity.calls({ ...filter, cursor: pageParam }),
    initialPageParam: undefined as string | undefined,
    getNextPageParam: ({ next }) => next,
    enabled: ({ state }) => !isPaused || !state.data,
    placeholderData: keepPreviousData,
    gcTime: 0,
  })
}
