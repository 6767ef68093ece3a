import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { activityContract } from '#shared/activity.ts'

export function activityRouter({ activity }: App): Router<typeof activityContract, Record<never, never>> {
  const on = implement(activityContract)
  return {
    overview: on.overview.handler(({ input }) => activity.overview(input)),
    log: on.log.handler(({ input }) => activity.log(input)),
    choices: on.choices.handler(({ input }) => activity.choices(input)),
    health: on.health.handler(({ input }) => activity.health(input)),
    exportCsv: on.exportCsv.handler(({ input, signal }) => activity.exportCsv(input, signal)),
  }
}
