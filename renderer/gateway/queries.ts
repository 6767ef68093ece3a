import { useQuery, useSuspenseQuery } from '@tanstack/react-query'
import type { Read } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { GatewayState, TokenView } from '#shared/gateway.ts'
import type { RoleChoices } from '#shared/roles.ts'

/** No event says that a token has expired, or that a new day has begun. */
const TOKENS_REFRESH_MS = 10_000

const FAILURES_IN_A_ROW = 3
export const FAILURES_PERIOD_MS = 30 * 86_400_000

export type NewToken = TokenView & { token: string }

export function useGateway(): GatewayState {
  return useSuspenseQuery({ queryKey: ['gateway'], queryFn: () => api.gateway.state() }).data
}

export function rolesQuery(workspace: string): Read<RoleChoices[]> {
  return { queryKey: ['models', workspace, 'roles'], queryFn: () => api.roles.list({ workspace }) }
}

export function useTokens(): TokenView[] {
  const workspace = useWorkspace()
  return useSuspenseQuery({
    queryKey: ['gateway', workspace],
    queryFn: () => api.gateway.tokens({ workspace }),
    refetchInterval: TOKENS_REFRESH_MS,
  }).data
}

/** Whether a token's latest calls all failed. One failure is not enough, since tools also try paths that we lack. */
export function useIsFailing({ name, created_at, last_used_at }: TokenView): boolean | undefined {
  const workspace = useWorkspace()
  const { data, isLoading } = useQuery({
    queryKey: ['gateway', workspace, 'calls', name, created_at],
    // An earlier token may have had the same name.
    queryFn: () =>
      api.activity.calls({ workspace, token: name, period_ms: FAILURES_PERIOD_MS, from: Date.parse(created_at) }),
    select: ({ rows }) => {
      const latest = rows.filter(({ outcome }) => outcome !== 'cancelled').slice(0, FAILURES_IN_A_ROW)
      return latest.length > 0 && latest.every(({ outcome }) => outcome === 'failed')
    },
    enabled: last_used_at !== null,
  })
  return isLoading ? undefined : data === true
}
