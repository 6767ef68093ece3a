import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { gatewayContract } from '#shared/gateway.ts'

export function gatewayRouter({ gateway, tokens }: App): Router<typeof gatewayContract, Record<never, never>> {
  const on = implement(gatewayContract)
  return {
    state: on.state.handler(() => gateway.state()),
    configure: on.configure.handler(({ input }) => gateway.configure(input)),
    tokens: on.tokens.handler(({ input }) => tokens.list(input.workspace)),
    createToken: on.createToken.handler(({ input }) => tokens.create(input.workspace, input)),
    revokeToken: on.revokeToken.handler(({ input }) => tokens.revoke(input.workspace, input.name)),
  }
}
