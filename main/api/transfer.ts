import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { transferContract } from '#shared/transfer.ts'

export function transferRouter({ transfer }: App): Router<typeof transferContract, Record<never, never>> {
  const on = implement(transferContract)
  return {
    importFile: on.importFile.handler(({ input }) => transfer.importFile(input)),
    exportFile: on.exportFile.handler(({ input }) => transfer.exportFile(input)),
  }
}
