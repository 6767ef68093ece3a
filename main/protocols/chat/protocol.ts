import { OPENAI_EMBEDDINGS } from '../embeddings.ts'
import type { Protocol } from '../protocol.ts'
import { readDataPage } from '../reading/document.ts'
import type { Operation } from '../sending/request-format.ts'
import { SHORT_ID } from './mappings.ts'
import { CHAT_OPTIONS, type ChatOptions, REMEDIES } from './options.ts'
import { createReader, recognises } from './read-reply.ts'
import { writeRequest } from './write-request.ts'

const PATHS: Partial<Record<Operation, string>> = { models: '/models', embeddings: '/embeddings' }

export const chat: Protocol<ChatOptions> = {
  id: 'openai_chat_completions',
  label: 'OpenAI Chat Completions',
  nickname: 'chat',
  request_kind: 'chat.completions',
  example_base_url: 'https://api.openai.com/v1',
  base_version: '/v1',
  max_temperature: 2,
  key_header: 'authorization',
  options: CHAT_OPTIONS,
  controlled_fields: [
    'model',
    'messages',
    'system',
    'max_tokens',
    'max_completion_tokens',
    'temperature',
    'top_p',
    'reasoning_effort',
    'stream',
    'stream_options',
    'tools',
    'tool_choice',
    'parallel_tool_calls',
    'functions',
    'function_call',
    'response_format',
    'n',
    'store',
    'input',
    'previous_response_id',
    'conversation',
  ],
  end_marker: '[DONE]',
  toolIdPattern: ({ short_tool_ids }) => (short_tool_ids ? SHORT_ID : /^.{1,40}$/),
  path: (operation) => PATHS[operation] ?? '/chat/completions',
  encode: writeRequest,
  recognises,
  createReader,
  readModels: (document) => readDataPage(document, 'after'),
  remedies: REMEDIES,
  embeddings: OPENAI_EMBEDDINGS,
  loadAdapter: async () => (await import('./adapter.ts')).adapter,
}
