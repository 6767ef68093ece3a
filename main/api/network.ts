import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { networkContract } from '#shared/network.ts'

export function networkRouter({ networkSettings }: App): Router<typeof networkContract, Record<never, never>> {
  const on = implement(networkContract)
  return {
    get: on.get.handler(() => networkSettings.get()),
    update: on.update.handler(({ input }) => networkSettings.update(input)),
  }
}
