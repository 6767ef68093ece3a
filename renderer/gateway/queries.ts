import { useSuspenseQuery } from '@tanstack/react-query'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { GatewayState, TokenView } from '#shared/gateway.ts'

/** No event says that a token has expired, or that a new day has begun. */
const TOKENS_REFRESH_MS = 10_000

export type NewToken = TokenView & { token: string }

export function useGateway(): GatewayState {
  return useSuspenseQuery({ queryKey: ['gateway'], queryFn: () => api.gateway.state() }).data
}

export function useTokens(): TokenView[] {
  const workspace = useWorkspace()
  return useSuspenseQuery({
    queryKey: ['gateway', workspace],
    queryFn: () => api.gateway.tokens({ workspace }),
    refetchInterval: TOKENS_REFRESH_MS,
  }).data
}
