import type { Anthropic } from '@anthropic-ai/sdk'
import type { Protocol } from '../protocol.ts'
import { readDataPage } from '../reading/document.ts'
import { count } from '../reading/loose.ts'
import type { Operation } from '../sending/request-format.ts'
import { MESSAGES_OPTIONS, type MessagesOptions } from './options.ts'
import { createReader, recognises } from './read-reply.ts'
import { type MessagesRequest, writeRequest } from './write-request.ts'

const PATHS: Partial<Record<Operation, string>> = {
  models: '/v1/models?limit=1000',
  count: '/v1/messages/count_tokens',
}

/** Anthropic refuses a request to count tokens that has any of these fields. */
const GENERATING_ONLY = new Set<string>([
  'max_tokens',
  'temperature',
  'top_p',
  'top_k',
  'stop_sequences',
  'stream',
  'metadata',
  'service_tier',
] satisfies Exclude<keyof MessagesRequest, keyof Anthropic.MessageCountTokensParams>[])

export const messages: Protocol<MessagesOptions> = {
  id: 'anthropic_messages',
  label: 'Anthropic Messages',
  nickname: 'messages',
  request_kind: 'anthropic.messages',
  example_base_url: 'https://api.anthropic.com',
  max_temperature: 1,
  has_web_search: true,
  options: MESSAGES_OPTIONS,
  request: {
    key_header: 'x-api-key',
    controlled_fields: [
      'model',
      'messages',
      'system',
      'max_tokens',
      'temperature',
      'top_p',
      'stream',
      'tools',
      'tool_choice',
      'thinking',
      'output_config.effort',
      'output_config.format',
      'store',
      'previous_response_id',
      'conversation',
    ],
    tool_id_pattern: /^[\w-]{1,64}$/,
    stop_field: 'stop_sequences',
    needs_token_limit: true,
    path: (operation) => PATHS[operation] ?? '/v1/messages',
    write: writeRequest,
  },
  reply: { recognises, createReader },
  readModels: (document) => readDataPage(document, 'after_id'),
  counting: {
    write: (body) => Object.fromEntries(Object.entries(body).filter(([name]) => !GENERATING_ONLY.has(name))),
    read: ({ input_tokens }) => count(input_tokens),
  },
  loadBodyFormat: async () => (await import('./body-format.ts')).bodyFormat,
  loadAdapter: async () => (await import('./adapter.ts')).adapter,
}
