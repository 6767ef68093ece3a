import type { InboundAdapter, InboundRoute, ModelDetails } from '../serving/adapter.ts'
import { DroppedFields } from '../serving/fields.ts'
import { routeModels } from '../serving/models.ts'
import { isEveryTool } from '../serving/web-search.ts'
import { forward } from './forward.ts'
import type { MessagesOptions } from './options.ts'
import { readRequest } from './read-request.ts'
import { isSearchTool } from './web-search.ts'
import { writeError, writeReply } from './write-reply.ts'
import { errorEvent, MessagesStream, PING } from './write-stream.ts'

const POSTS = new Map<string, InboundRoute>([
  ['/v1/messages', { operation: 'generate' }],
  ['/v1/messages/count_tokens', { operation: 'count' }],
])

/** What Anthropic gives for a model whose release date is unknown. */
const EPOCH = '1970-01-01T00:00:00Z'

function model(id: string, { context_window, max_output }: ModelDetails = {}): object {
  const limits = { max_input_tokens: context_window ?? null, max_tokens: max_output ?? null }
  return { type: 'model', id, display_name: id, created_at: EPOCH, ...limits }
}

export const adapter: InboundAdapter<MessagesOptions> = {
  route(method, path, headers) {
    if (method === 'POST') return POSTS.get(path)
    const isOurs = 'anthropic-version' in headers || 'x-api-key' in headers
    return method === 'GET' && isOurs ? routeModels(path, '/v1/models') : undefined
  },
  onlySearches: ({ tools }) => isEveryTool(tools, isSearchTool),
  read(body) {
    const dropped = new DroppedFields()
    const request = readRequest(body, dropped)
    return { request, ...dropped.report, reply: writeReply, stream: (model) => new MessagesStream(model) }
  },
  forward,
  forwarded_headers: ['anthropic-beta', 'anthropic-version'],
  frames_to_parse: /message_(?:start|delta|stop)/g,
  keep_alive: PING,
  streamError: errorEvent,
  error: writeError,
  models: (names, details) => ({
    data: names.map((name) => model(name, details?.get(name))),
    has_more: false,
    first_id: names[0] ?? null,
    last_id: names.at(-1) ?? null,
  }),
  model,
  counting: { unwrap: (body) => body, answer: (input_tokens) => ({ input_tokens }) },
}
