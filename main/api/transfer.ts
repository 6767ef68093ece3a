import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { transferContract } from '#shared/transfer.ts'

export function transferRouter({ transfer }: App): Router<typeof transferContract, Record<never, never>> {
  const on = implement(transferContract)
  return {
    importFile: on.importFile.handler(({ input }) => transfer.importForWindow(input)),
    importProgress: on.importProgress.handler(({ input }) => transfer.importProgress(input.workspace)),
    stopImport: on.stopImport.handler(({ input }) => transfer.stopImport(input.workspace)),
    exportFile: on.exportFile.handler(({ input, signal }) => transfer.exportForWindow(input, signal)),
  }
}
