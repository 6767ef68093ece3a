import type { RequestRecord } from '#shared/activity.ts'
import type { Failover } from '#shared/playground.ts'

/** The members that a route gave up on, each with the last error that it met there. */
export function failoversIn(requests: readonly RequestRecord[]): Failover[] {
  const failovers = new Map<string, Failover>()
  for (const [at, { model_id, model_name, error_code }] of requests.entries()) {
    const next = requests[at + 1]
    if (error_code && next && next.model_id !== model_id) failovers.set(model_id, { model_name, error_code })
  }
  return [...failovers.values()]
}
