import { useSuspenseQuery } from '@tanstack/react-query'
import { QUERIES } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import type { RouteView } from '#shared/fleet.ts'

export function useRoutes(): RouteView[] {
  return useSuspenseQuery(QUERIES.routes(useWorkspace())).data
}
