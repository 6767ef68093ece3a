import type { IncomingHttpHeaders } from 'node:http'
import { object } from '../reading/loose.ts'
import type { InboundAdapter, InboundRoute } from '../serving/adapter.ts'
import { readEmbeddings } from '../serving/embeddings.ts'
import { routeModels, writeOpenaiModel, writeOpenaiModels } from '../serving/models.ts'
import { writeError } from '../serving/openai-replies.ts'
import { forward } from './forward.ts'
import { usageFilter } from './hide-usage.ts'
import type { ChatOptions } from './options.ts'
import { readRequest } from './read-request.ts'
import { onlySearches } from './web-search.ts'
import { writeReply } from './write-reply.ts'
import { ChunkWriter, errorFrame, KEEP_ALIVE } from './write-stream.ts'

const OTHER_VENDORS_HEADERS = ['anthropic-version', 'x-api-key', 'x-goog-api-key']

function route(method: string, path: string, headers: IncomingHttpHeaders): InboundRoute | undefined {
  if (method === 'POST' && path === '/v1/chat/completions') return { operation: 'generate' }
  if (method === 'POST' && path === '/v1/embeddings') return { operation: 'embeddings' }
  const isOurs = method === 'GET' && !OTHER_VENDORS_HEADERS.some((name) => name in headers)
  return isOurs ? routeModels(path, '/v1/models') : undefined
}

export const adapter: InboundAdapter<ChatOptions> = {
  route,
  onlySearches,
  read(body) {
    const withUsage = object(body.stream_options).include_usage === true
    return { ...readRequest(body), reply: writeReply, stream: (model) => new ChunkWriter(model, withUsage) }
  },
  forward,
  forwarded_headers: ['openai-beta'],
  frames_to_parse: /_reason"\s*:\s*"[^"]|usage"\s*:\s*\{|\[DONE\]/g,
  frameFilter: usageFilter,
  keep_alive: KEEP_ALIVE,
  streamError: errorFrame,
  error: writeError,
  models: writeOpenaiModels,
  model: writeOpenaiModel,
  readEmbeddings,
}
