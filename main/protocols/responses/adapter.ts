import type { Face } from '../serving/adapter.ts'
import { writeError, writeModels } from '../serving/openai-replies.ts'
import { eventFrame } from '../serving/streams.ts'
import { forward } from './forward.ts'
import type { ResponsesOptions } from './options.ts'
import { readRequest } from './read-request.ts'
import { begunResponse, failedResponse, writeReply } from './write-reply.ts'
import { EventWriter } from './write-stream.ts'

/** The events that were passed on are not counted, so the last one takes a number past any of theirs. */
const LAST_SEQUENCE_NUMBER = 2 ** 31 - 1

export const face: Face<ResponsesOptions> = {
  route: (method, path) => (method === 'POST' && path === '/v1/responses' ? { operation: 'generate' } : undefined),
  read(body) {
    const { toolbox, ...read } = readRequest(body)
    return {
      ...read,
      reply: (reply, model) => writeReply(reply, model, toolbox),
      stream: (model) => new EventWriter(model, toolbox),
    }
  },
  forward,
  forwarded_headers: ['openai-beta'],
  notable: /response\.(?:completed|incomplete|failed|done)\b/g,
  keep_alive: eventFrame({ type: 'keepalive' }),
  streamError: (failure) =>
    eventFrame({
      type: 'response.failed',
      sequence_number: LAST_SEQUENCE_NUMBER,
      response: failedResponse(begunResponse(''), [], failure),
    }),
  error: writeError,
  models: writeModels,
}
