import { OPENAI_EMBEDDINGS } from '../embeddings.ts'
import type { Protocol } from '../protocol.ts'
import { readDataPage } from '../reading/document.ts'
import type { Operation } from '../sending/request-format.ts'
import { CHAT_OPTIONS, type ChatOptions } from './options.ts'
import { applyQuirks } from './quirks.ts'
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
  options: CHAT_OPTIONS,
  request: {
    key_header: 'authorization',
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
    tool_id_pattern: /^.{1,40}$/,
    stop_field: 'stop',
    path: (operation) => PATHS[operation] ?? '/chat/completions',
    write: writeRequest,
    applyQuirks,
  },
  reply: { end_marker: '[DONE]', recognises, createReader },
  readModels: (document) => readDataPage(document, 'after'),
  embeddings: OPENAI_EMBEDDINGS,
  loadBodyFormat: async () => (await import('./body-format.ts')).bodyFormat,
  loadAdapter: async () => (await import('./adapter.ts')).adapter,
}
