import { unescape } from 'node:querystring'
import { isObject } from '#shared/json.ts'
import type { InboundAdapter, InboundRoute, ModelDetails } from '../serving/adapter.ts'
import { DroppedFields } from '../serving/fields.ts'
import { routeModels } from '../serving/models.ts'
import { isEveryTool } from '../serving/web-search.ts'
import { readEmbeddings } from './embed-content.ts'
import { forward } from './forward.ts'
import type { GeminiOptions } from './options.ts'
import { readRequest } from './read-request.ts'
import { camelCased } from './spelling.ts'
import { isSearchTool } from './web-search.ts'
import { writeError, writeReply } from './write-reply.ts'
import { createStream, errorEvent, KEEP_ALIVE } from './write-stream.ts'

const METHODS = new Map<unknown, InboundRoute>([
  ['generateContent', { operation: 'generate', stream: false }],
  ['streamGenerateContent', { operation: 'generate', stream: true }],
  ['countTokens', { operation: 'count', stream: false }],
  ['embedContent', { operation: 'embeddings' }],
  ['batchEmbedContents', { operation: 'embeddings' }],
])
const CALL_PATH = /^\/v1(?:beta)?\/models\/(.+)(?::|%3[Aa])(\w+)$/

export const adapter: InboundAdapter<GeminiOptions> = {
  route(method, path, headers) {
    if (method === 'POST') return routeCall(path)
    if (method !== 'GET') return undefined
    return routeModels(path, 'x-goog-api-key' in headers && path.startsWith('/v1/') ? '/v1/models' : '/v1beta/models')
  },
  onlySearches: ({ tools }) => isEveryTool(isObject(tools) ? [tools] : tools, isSearchTool),
  read(body) {
    const dropped = new DroppedFields()
    const { request, shows_thoughts } = readRequest(body, dropped)
    return {
      request,
      ...dropped.report,
      reply: (reply, model) => writeReply(reply, model, shows_thoughts),
      stream: (model) => createStream(model, shows_thoughts),
    }
  },
  forward,
  forwarded_headers: [],
  frames_to_parse: /finishReason|blockReason|usageMetadata/g,
  keep_alive: KEEP_ALIVE,
  streamError: errorEvent,
  error: writeError,
  models: (names, details) => ({ models: names.map((name) => model(name, details?.get(name))) }),
  model,
  readEmbeddings,
  counting: {
    unwrap(body) {
      const { generateContentRequest } = camelCased(body)
      return isObject(generateContentRequest) ? generateContentRequest : body
    },
    answer: (totalTokens) => ({ totalTokens }),
  },
}

function model(name: string, { context_window, max_output, is_embedder = false }: ModelDetails = {}): object {
  const methods = [...METHODS].filter(([, { operation }]) => (operation === 'embeddings') === is_embedder)
  return {
    name: `models/${name}`,
    displayName: name,
    inputTokenLimit: context_window,
    outputTokenLimit: max_output,
    supportedGenerationMethods: methods.map(([method]) => method),
  }
}

function routeCall(path: string): InboundRoute | undefined {
  const [, name = '', method] = CALL_PATH.exec(path) ?? []
  const route = METHODS.get(method)
  // Unlike decodeURIComponent, this leaves a stray percent sign as it is.
  return route && { ...route, model: unescape(name) }
}
