import { useQuery } from '@tanstack/react-query'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { HealthReport, ModelHealth, ProviderHealth } from '#shared/health.ts'

const MINUTE_MS = 60_000

/** Every screen selects from this one query, so no two can disagree. Only the banner, always mounted, sets `polls`. */
export function useHealthReport<Part>(select: (report: HealthReport) => Part, polls = false): Part | undefined {
  const workspace = useWorkspace()
  return useQuery({
    queryKey: ['health', workspace, 'report'],
    queryFn: () => api.health.report({ workspace }),
    select,
    // A budget's period ends without any event.
    refetchInterval: polls && MINUTE_MS,
  }).data
}

/** Null where it has had no recent calls, and undefined until that is known. */
export function useModelHealth(id: string): ModelHealth | null | undefined {
  return useHealthReport(({ models }) => models.find((model) => model.id === id) ?? null)
}

export function useProviderHealth(id: string): ProviderHealth | null | undefined {
  return useHealthReport(({ providers }) => providers.find((provider) => provider.id === id) ?? null)
}
