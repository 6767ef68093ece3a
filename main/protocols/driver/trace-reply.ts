import type { ReplyBuilder } from '../reading/reply-builder.ts'
import { estimateOutput } from '../sending/estimate-tokens.ts'
import type { Trace } from './exchange.ts'

/** Notes what the call log and pricing need of a reply. `stoppedEarly` is set if reading failed, or was given up. */
export function traceReply(trace: Trace, reply: ReplyBuilder, stoppedEarly: boolean): void {
  trace.usage = reply.usage
  trace.response_id = reply.response_id
  trace.reported_model = reply.reported_model
  trace.billing = reply.billing
  trace.billing.searches ??= reply.searches
  trace.is_cut = stoppedEarly && !reply.ending && !reply.closed
  trace.is_empty = reply.isEmpty
  trace.is_queued = reply.queued
  trace.estimateOutput = () => {
    reply.salvage()
    return estimateOutput(reply.content, reply.unfinishedArguments)
  }
}
