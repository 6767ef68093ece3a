import { useQuery, type UseQueryResult, useSuspenseQuery } from '@tanstack/react-query'
import { modelLabel } from '#renderer/core/model-label.ts'
import { queryClient, useModels } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useRoutes } from '#renderer/routes/use-routes.ts'
import { api } from '#renderer/transport.ts'
import type { RunGrid, RunSummary, StoredSuite, SuiteListing } from '#shared/suites.ts'

export function useSuites(): SuiteListing[] {
  const workspace = useWorkspace()
  return useSuspenseQuery({ queryKey: ['suites', workspace, 'list'], queryFn: () => api.suites.list({ workspace }) })
    .data
}

export const suiteKey = (workspace: string, id: string): string[] => ['suites', workspace, 'suite', id]

export function useSuite(id: string): StoredSuite {
  const workspace = useWorkspace()
  return useSuspenseQuery({ queryKey: suiteKey(workspace, id), queryFn: () => api.suites.get({ workspace, id }) }).data
}

/** Newest first. */
export function useRuns(id: string): RunSummary[] {
  const workspace = useWorkspace()
  return useSuspenseQuery({
    queryKey: ['suites', workspace, 'history', id],
    queryFn: () => api.suites.history({ workspace, id }),
  }).data
}

export function useGrid(id: string): UseQueryResult<RunGrid> {
  const workspace = useWorkspace()
  return useQuery({ queryKey: ['suites', workspace, 'grid', id], queryFn: () => api.suites.grid({ workspace, id }) })
}

/** For a change whose result is shown next, which cannot wait for its event. */
export function refreshSuites(): Promise<void> {
  return queryClient.invalidateQueries({ queryKey: ['suites'], refetchType: 'all' })
}

/** The chat models and routes that can answer a case or judge one. */
export function useCandidates(): { id: string; label: string; is_default: boolean }[] {
  const models = useModels()
    .filter(({ in_service, kind }) => in_service && kind === 'chat')
    .map((model) => ({ id: model.id, label: modelLabel(model), is_default: model.is_default }))
  const routes = useRoutes()
    .filter(({ in_service }) => in_service)
    .map(({ id, name, is_default }) => ({ id, label: name, is_default }))
  return [...models, ...routes]
}
