import { CallError } from '#main/client/call-error.ts'
import { type ChatCallSettings, emptyReplyError } from '#main/client/chat-call.ts'
import { RequestFitter } from '#main/client/fitting/request-fitter.ts'
import type { ModelCall } from '#main/client/model-call.ts'
import { generate } from '#main/protocols/driver/generate.ts'
import type { WrittenRequest } from '#main/protocols/driver/write.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest, Reply } from '#shared/neutral.ts'

export interface UnmendedSettings extends Pick<ChatCallSettings, 'onBlock' | 'onAdjusted'> {
  /** Adds to the body what the neutral format cannot say. */
  amend?: (body: JsonObject) => JsonObject
}

/** Sends a request as the model's test does: with no mend, and no file replaced by text, so that a refusal shows. */
export async function askUnmended(call: ModelCall, request: ModelRequest, settings: UnmendedSettings): Promise<Reply> {
  const { onBlock, onAdjusted, amend = (body) => body } = settings
  const stream = Boolean(onBlock)
  const { reply, error, api_protocol } = await call.send(async (attempt) => {
    const { snapshot, endpoint, control } = attempt
    async function write(): Promise<WrittenRequest> {
      const written = await new RequestFitter(snapshot).write(request, attempt, stream)
      return { ...written, body: amend(written.body) }
    }
    const outcome = await generate(endpoint, request, { ...control, stream, write, onEvent: onBlock })
    onAdjusted?.(control.trace?.adjustments ?? [])
    return {
      reply: { model_name: snapshot.name, ...outcome.reply },
      error: outcome.error ?? emptyReplyError(outcome.reply),
      api_protocol: snapshot.api_protocol,
    }
  })
  if (error) throw new CallError(error, api_protocol, reply)
  return reply
}
