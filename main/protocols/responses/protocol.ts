import { OPENAI_EMBEDDINGS } from '../embeddings.ts'
import type { Protocol } from '../protocol.ts'
import { readDataPage } from '../reading/document.ts'
import { count } from '../reading/loose.ts'
import type { Operation } from '../sending/request-format.ts'
import { RESPONSES_OPTIONS, type ResponsesOptions } from './options.ts'
import { createReader, recognises } from './read-reply.ts'
import { applyQuirks, writeRequest } from './write-request.ts'

const PATHS: Partial<Record<Operation, string>> = {
  models: '/models',
  embeddings: '/embeddings',
  count: '/responses/input_tokens',
}

/** The fields that bear on a count. OpenAI refuses the others there. */
const COUNTED = new Set([
  'model',
  'instructions',
  'input',
  'previous_response_id',
  'conversation',
  'tools',
  'tool_choice',
  'parallel_tool_calls',
  'reasoning',
  'text',
  'truncation',
  'personality',
])

export const responses: Protocol<ResponsesOptions> = {
  id: 'openai_responses',
  label: 'OpenAI Responses',
  nickname: 'responses',
  request_kind: 'responses',
  example_base_url: 'https://api.openai.com/v1',
  base_version: '/v1',
  max_temperature: 2,
  has_web_search: true,
  options: RESPONSES_OPTIONS,
  request: {
    key_header: 'authorization',
    controlled_fields: [
      'model',
      'input',
      'messages',
      'instructions',
      'max_output_tokens',
      'temperature',
      'top_p',
      'reasoning.effort',
      'stream',
      'tools',
      'tool_choice',
      'parallel_tool_calls',
      'text.format',
      'store',
      'previous_response_id',
      'conversation',
      'background',
    ],
    tool_id_pattern: /^[\w-]{1,64}$/,
    path: (operation) => PATHS[operation] ?? '/responses',
    write: writeRequest,
    applyQuirks,
    loadSocket: ({ transport }) =>
      transport === 'websocket' ? import('./socket.ts').then((module) => module.transport) : undefined,
  },
  reply: { recognises, createReader },
  readModels: (document) => readDataPage(document, 'after'),
  embeddings: OPENAI_EMBEDDINGS,
  loadBodyFormat: async () => (await import('./body-format.ts')).bodyFormat,
  counting: {
    write: (body) => Object.fromEntries(Object.entries(body).filter(([name]) => COUNTED.has(name))),
    read: ({ input_tokens }) => count(input_tokens),
  },
  loadAdapter: async () => (await import('./adapter.ts')).adapter,
}
