import { asModelbayError } from '#shared/errors.ts'
import { type BlockEvent, type Reply, type StreamEvent, unknownUsage } from '#shared/neutral.ts'
import { CallError } from './call-error.ts'

/** Frames a call's block events as a whole stream: a start before them, then usage and exactly one terminal event. */
export async function narrate(
  listener: ((event: StreamEvent) => void) | undefined,
  call: (onBlock: (event: BlockEvent) => void) => Promise<Reply>,
): Promise<Reply> {
  const tell = listener ?? ((): void => {})
  tell({ type: 'start' })
  const reply = await call(tell).catch((thrown: unknown) => {
    const error = asModelbayError(thrown)
    const partial = error instanceof CallError ? error.partial : nothing()
    tell(
      error.code === 'MODEL_CANCELLED'
        ? { type: 'cancelled', reply: partial }
        : { type: 'failed', error: error.toJSON(), reply: partial },
    )
    throw error
  })
  tell({ type: 'usage', usage: reply.usage })
  tell({ type: 'completed', reply })
  return reply
}

function nothing(): Reply {
  return {
    model_name: '',
    content: [],
    stop_reason: 'other',
    usage: unknownUsage(),
    response_id: null,
    request_id: null,
  }
}
