import { queryOptions, useSuspenseQuery } from '@tanstack/react-query'
import { api } from '#renderer/transport.ts'
import type { WorkspaceView } from '#shared/fleet.ts'

export const WORKSPACES = queryOptions({ queryKey: ['workspaces'], queryFn: () => api.workspaces.list() })

/** Read afresh on every visit, since the counts of models change without this topic's event. */
export function useWorkspaces(): WorkspaceView[] {
  return useSuspenseQuery({ ...WORKSPACES, refetchOnMount: 'always' }).data
}
