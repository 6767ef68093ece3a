import { useSuspenseQuery } from '@tanstack/react-query'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import type { GatewayState, TokenView } from '#shared/gateway.ts'

export type NewToken = TokenView & { token: string }

export function useGateway(): GatewayState {
  return useSuspenseQuery({ queryKey: ['gateway'], queryFn: () => api.gateway.state() }).data
}

export function useTokens(): TokenView[] {
  const workspace = useWorkspace()
  return useSuspenseQuery({ queryKey: ['gateway', workspace], queryFn: () => api.gateway.tokens({ workspace }) }).data
}
