import { useMutation, type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { queryClient } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { CaptureState, CaptureView } from '#shared/capture.ts'

/** No event says that capture has ended by itself, or that another process has stored a call. */
const WHILE_ON_MS = 2000

export function useCaptureState(): CaptureState | undefined {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['activity', workspace, 'capture'],
    queryFn: () => api.capture.state({ workspace }),
    refetchInterval: ({ state }) => state.data?.on === true && WHILE_ON_MS,
  }).data
}

/** A captured call can be megabytes and never changes, so its key is outside the `activity` topic. */
export function useCaptured(call_id: string): UseQueryResult<CaptureView | null> {
  const workspace = useWorkspace()
  const isOn = useCaptureState()?.on === true
  return useQuery({
    queryKey: ['captured', workspace, call_id],
    queryFn: () => api.capture.read({ workspace, call_id }),
    refetchInterval: ({ state }) => isOn && state.data === null && WHILE_ON_MS,
    gcTime: 0,
  })
}

type Action = { name: 'turnOn'; for_ms: number; token?: string } | { name: 'turnOff' | 'clear' }

export function useCaptureAction(): UseMutationResult<unknown, Error, Action> {
  const workspace = useWorkspace()
  return useMutation<unknown, Error, Action>({
    mutationFn: (action) =>
      action.name === 'turnOn' ? api.capture.turnOn({ ...action, workspace }) : api.capture[action.name]({ workspace }),
    onSuccess: () =>
      Promise.all([
        queryClient.invalidateQueries({ queryKey: ['activity', workspace, 'capture'] }),
        queryClient.invalidateQueries({ queryKey: ['captured'] }),
      ]),
  })
}
