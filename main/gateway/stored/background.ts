// A background response reports its usage only when a client asks for it again, so that is when it is priced.
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import { traceResponse } from '#main/protocols/driver/stored.ts'
import { objects, string } from '#main/protocols/reading/loose.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { targetOf } from '../models.ts'
import type { Services, TokenRequest } from '../request.ts'

/** The status to give a response whose stream was cut. */
export const UNDER_WAY = 'in_progress'

export interface FetchedResponse {
  id: string
  /** As much of it as the client was sent. */
  response: JsonObject
  snapshot: ModelSnapshot
  /** Of the request that fetched it. */
  trace: Trace
}

function isFinished({ status, usage }: JsonObject): boolean {
  // One that has just been cancelled may have no usage yet.
  return /^(cancelled|failed)$/.test(string(status)) ? isObject(usage) : /^(in)?complete/.test(string(status))
}

/**
 * Logs what a background response has cost beyond what the log holds: all of it the first time that it is seen finished,
 * and an estimate for a stream that the client left before the end.
 */
export async function chargeBackground(
  { dispatcher, stored }: Services,
  { grant }: TokenRequest,
  { id, response, snapshot, trace }: FetchedResponse,
): Promise<void> {
  trace.is_cut = !isFinished(response)
  if (trace.is_cut && !(trace.stream && objects(response.output).length > 0)) return
  trace.paid_usd = await stored.takeUnsettled(grant, id)
  if (trace.paid_usd === undefined) return
  traceResponse(trace, response)
  dispatcher.record(targetOf(grant), snapshot, trace)
  if (!trace.is_cut) return
  const paid_usd = trace.paid_usd + (trace.cost_usd ?? 0)
  await stored.keep(grant, { id, item_ids: [], source: undefined, is_update: true, unsettled: { paid_usd } })
}
