import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { backupsContract } from '#shared/backups.ts'

export function backupsRouter({ backups }: App): Router<typeof backupsContract, Record<never, never>> {
  const on = implement(backupsContract)
  return {
    list: on.list.handler(() => backups.list()),
    create: on.create.handler(({ input, signal }) => backups.create(input, signal)),
    inspect: on.inspect.handler(({ input, signal }) => backups.inspect(input, signal)),
    restore: on.restore.handler(({ input, signal }) => backups.restore(input, signal)),
    progress: on.progress.handler(() => backups.progress),
    resetMasterKey: on.resetMasterKey.handler(() => backups.resetMasterKey()),
  }
}
