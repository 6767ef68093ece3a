import { unescape } from 'node:querystring'
import type { Failure, InboundAdapter, InboundRoute, StoredRoute } from '../serving/adapter.ts'
import { writeOpenaiModel, writeOpenaiModels } from '../serving/models.ts'
import { writeError } from '../serving/openai-replies.ts'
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
  ['/v1/responses/compact', { operation: 'compact' }],
])
const STORED_PATH = /^\/v1\/responses\/([^/]+)(.*)$/
/** By the method and what follows the id. */
const ACTIONS = new Map<string, StoredRoute['action']>([
  ['GET', 'retrieve'],
  ['DELETE', 'delete'],
  ['POST/cancel', 'cancel'],
  ['GET/input_items', 'input_items'],
])

function route(method: string, path: string): InboundRoute | undefined {
  if (method === 'POST' && POSTS.has(path)) return POSTS.get(path)
  const [, id, rest] = STORED_PATH.exec(path) ?? []
  const action = ACTIONS.get(method + rest)
  return id && action ? { operation: 'stored', stored: { id: unescape(id), action } } : undefined
}

function streamError(failure: Failure): string {
  return eventFrame({
    type: 'response.failed',
    sequence_number: LAST_SEQUENCE_NUMBER,
    response: failedResponse(startedResponse(''), [], failure),
  })
}

export const adapter: InboundAdapter<ResponsesOptions> = {
  route,
  // What only the named model's endpoint can do stays with that model.
  onlySearches: ({ tools, background, conversation, prompt }) =>
    !(background || conversation || prompt) && isEveryTool(tools, isSearchTool),
  stores_turns: true,
  read(body, echoed) {
    const { flatTools, ...read } = readRequest(body)
    return {
      ...read,
      reply: (reply, model) => writeReply(reply, model, flatTools, echoed),
      stream: (model) => new EventWriter(model, flatTools, echoed),
    }
  },
  forward,
  forwarded_headers: ['openai-beta'],
  frames_to_parse: /response\.(?:completed|incomplete|failed|done)\b/g,
  keep_alive: eventFrame({ type: 'keepalive' }),
  streamError,
  // Codex sends a request five more times after a 402. This is the one code at which it stops and shows our words.
  finalRefusal: (failure, { originator, accept }) =>
    /^codex/i.test(String(originator)) && accept === 'text/event-stream'
      ? streamError({ ...failure, code: 'MODEL_CONTENT_BLOCKED' })
      : undefined,
  error: writeError,
  models: writeOpenaiModels,
  model: writeOpenaiModel,
  counting: { unwrap: (body) => body, answer: (input_tokens) => ({ object: 'response.input_tokens', input_tokens }) },
}
