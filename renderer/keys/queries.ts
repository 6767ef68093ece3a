import { useMutation, type UseMutationResult, useQuery, type UseQueryResult } from '@tanstack/react-query'
import { rememberModel } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { KeyState, SharedKey } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'

const COOLING_POLL_MS = 1000

export function useKeyStates({ id, key_revision }: ModelView): UseQueryResult<KeyState[]> {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['keys', workspace, id, key_revision],
    queryFn: () => api.fleet.keyStates({ workspace, id }),
    // A cool-down ends without an event.
    refetchInterval: ({ state }) => (state.data?.some(({ until }) => until) ? COOLING_POLL_MS : false),
  })
}

export function useSharedKeys({ id }: ModelView): UseQueryResult<SharedKey[]> {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['models', workspace, id, 'shared-keys'],
    queryFn: () => api.fleet.sharedKeys({ workspace, id }),
  })
}

export function useRemoveKey({ id }: ModelView): UseMutationResult<ModelView, Error, number> {
  const workspace = useWorkspace()
  return useMutation({
    mutationFn: (position) => api.fleet.removeKey({ workspace, id, position }),
    onSuccess: (model) => rememberModel(workspace, model),
  })
}
