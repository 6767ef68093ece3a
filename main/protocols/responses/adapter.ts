import type { InboundAdapter, InboundRoute } from '../serving/adapter.ts'
import { writeOpenaiModel } from '../serving/models.ts'
import { writeError, writeModels } from '../serving/openai-replies.ts'
import { eventFrame } from '../serving/streams.ts'
import { isEveryTool } from '../serving/web-search.ts'
import { forward } from './forward.ts'
import type { ResponsesOptions } from './options.ts'
import { readRequest } from './read-request.ts'
import { isSearchTool } from './web-search.ts'
import { startedResponse, failedResponse, writeReply } from './write-reply.ts'
import { EventWriter } from './write-stream.ts'

/** Relayed events are not counted, so the final event takes a number that is higher than any of theirs. */
const LAST_SEQUENCE_NUMBER = 2 ** 31 - 1

const POSTS = new Map<string, InboundRoute>([
  ['/v1/responses', { operation: 'generate' }],
  ['/v1/responses/input_tokens', { operation: 'count' }],
])

export const adapter: InboundAdapter<ResponsesOptions> = {
  route: (method, path) => (method === 'POST' ? POSTS.get(path) : undefined),
  onlySearches: ({ tools }) => isEveryTool(tools, isSearchTool),
  read(body) {
    const { flatTools, ...read } = readRequest(body)
    return {
      ...read,
      reply: (reply, model) => writeReply(reply, model, flatTools),
      stream: (model) => new EventWriter(model, flatTools),
    }
  },
  forward,
  forwarded_headers: ['openai-beta'],
  frames_to_parse: /response\.(?:completed|incomplete|failed|done)\b/g,
  keep_alive: eventFrame({ type: 'keepalive' }),
  streamError: (failure) =>
    eventFrame({
      type: 'response.failed',
      sequence_number: LAST_SEQUENCE_NUMBER,
      response: failedResponse(startedResponse(''), [], failure),
    }),
  error: writeError,
  models: writeModels,
  model: writeOpenaiModel,
  counting: { unwrap: (body) => body, answer: (input_tokens) => ({ object: 'response.input_tokens', input_tokens }) },
}
