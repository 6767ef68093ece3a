import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { filesContract } from '#shared/files.ts'

export function filesRouter({ platform }: App): Router<typeof filesContract, Record<never, never>> {
  const on = implement(filesContract)
  return {
    choosePath: on.choosePath.handler(({ input }) => platform.choosePath?.(input.purpose, input.name) ?? null),
  }
}
