import { implement, type Router } from '@orpc/server'
import type { App } from '#main/app.ts'
import { healthContract } from '#shared/health.ts'

export function healthRouter({ health }: App): Router<typeof healthContract, Record<never, never>> {
  const on = implement(healthContract)
  return {
    rollouts: on.rollouts.handler(({ input }) => health.guard.rollouts(input.workspace)),
    resume: on.resume.handler(({ input: { workspace, api_protocol, endpoint_host } }) =>
      health.guard.resume({ tenant_id: workspace, api_protocol, endpoint_host }),
    ),
    alerts: on.alerts.handler(({ input }) => health.alerts(input.workspace)),
    dismiss: on.dismiss.handler(({ input }) => health.dismiss(input.workspace, input.ids)),
    audit: on.audit.handler(({ input }) => health.audit(input.workspace, input.before)),
    schedules: on.schedules.handler(({ input }) => health.retests.schedules(input.workspace)),
    schedule: on.schedule.handler(({ input: { workspace, id, hours } }) =>
      health.retests.schedule(workspace, { id }, hours),
    ),
  }
}
