import { useSuspenseQuery } from '@tanstack/react-query'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { RouteView } from '#shared/fleet.ts'

export function useRoutes(): RouteView[] {
  const workspace = useWorkspace()
  return useSuspenseQuery({ queryKey: ['models', workspace, 'routes'], queryFn: () => api.routes.list({ workspace }) })
    .data
}
