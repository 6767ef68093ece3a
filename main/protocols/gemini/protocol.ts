import type { Protocol } from '../protocol.ts'
import { count } from '../reading/loose.ts'
import { EMBEDDINGS, readModels } from './documents.ts'
import { resourceName } from './mappings.ts'
import { GEMINI_OPTIONS, type GeminiOptions } from './options.ts'
import { createReader, recognises } from './read-reply.ts'
import { applyQuirks, writeRequest } from './write-request.ts'

const METHODS = {
  generate: 'generateContent',
  stream: 'streamGenerateContent?alt=sse',
  embeddings: 'batchEmbedContents',
  count: 'countTokens',
}

export const gemini: Protocol<GeminiOptions> = {
  id: 'gemini_generate_content',
  label: 'Gemini',
  nickname: 'gemini',
  request_kind: 'gemini.generate_content',
  example_base_url: 'https://generativelanguage.googleapis.com',
  max_temperature: 2,
  has_web_search: true,
  options: GEMINI_OPTIONS,
  request: {
    key_header: 'x-goog-api-key',
    controlled_fields: [
      'model',
      'contents',
      'systemInstruction',
      'tools',
      'toolConfig',
      'safetySettings',
      'stream',
      'store',
      ...[
        'maxOutputTokens',
        'temperature',
        'topP',
        'thinkingConfig',
        'candidateCount',
        'responseMimeType',
        'responseSchema',
        'responseJsonSchema',
      ].map((field) => `generationConfig.${field}`),
    ],
    tool_id_pattern: /./,
    stop_field: 'generationConfig.stopSequences',
    path(operation, { model, options: { api_version = 'v1beta' } }) {
      if (operation === 'models') return `/${api_version}/models?pageSize=1000`
      // Proxies' model ids may contain slashes, but must not be able to escape the path or start a query.
      const name = model
        .replace(/^models\//, '')
        .split('/')
        .map(encodeURIComponent)
        .join('/')
        .replaceAll('./', '.%2F')
      return `/${api_version}/models/${name}:${METHODS[operation]}`
    },
    write: writeRequest,
    applyQuirks,
  },
  reply: { recognises, createReader },
  readModels,
  embeddings: EMBEDDINGS,
  counting: {
    write: (body, model) => ({ generateContentRequest: { ...body, model: resourceName(model) } }),
    read: ({ totalTokens }) => count(totalTokens),
  },
  loadBodyFormat: async () => (await import('./body-format.ts')).bodyFormat,
  loadAdapter: async () => (await import('./adapter.ts')).adapter,
}
