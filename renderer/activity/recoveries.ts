import type { RequestRecord } from '#shared/activity.ts'
import type { ErrorCode } from '#shared/error-codes.ts'

/** A request that failed, and what the call did about it. */
export interface Recovery {
  response: 'failover' | 'otherKey' | 'mend' | 'retry'
  code: ErrorCode
  failed: RequestRecord
  next: RequestRecord
}

function responseTo(failed: RequestRecord, next: RequestRecord): Recovery['response'] {
  if (next.model_id !== failed.model_id) return 'failover'
  // A pool rotates its keys anyway, so a new key counts as the recovery only if the request was not changed.
  if (next.mends && (next.mends !== failed.mends || next.adjusted !== failed.adjusted)) return 'mend'
  return failed.key_position && next.key_position !== failed.key_position ? 'otherKey' : 'retry'
}

/** One entry for each combination of model, key and error, with the last response to it. */
export function recoveriesOf(requests: RequestRecord[]): Recovery[] {
  const recoveries = new Map<string, Recovery>()
  for (const [index, failed] of requests.entries()) {
    const next = requests[index + 1]
    const code = failed.error_code
    if (!next || !code) continue
    recoveries.set(`${failed.model_id} ${failed.key_position} ${code}`, {
      response: responseTo(failed, next),
      code,
      failed,
      next,
    })
  }
  return [...recoveries.values()]
}
