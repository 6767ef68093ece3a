import { readDataPage } from '../model-page.ts'
import type { Protocol } from '../protocol.ts'
import { COMMON_REMEDIES, otherThinkingStyle } from '../remedy.ts'
import { MESSAGES_OPTIONS, type MessagesOptions } from './options.ts'
import { createReader, recognises } from './read-reply.ts'
import { writeRequest } from './write-request.ts'

export const messages: Protocol<MessagesOptions> = {
  id: 'anthropic_messages',
  label: 'Anthropic Messages',
  request_kind: 'anthropic.messages',
  example_base_url: 'https://api.anthropic.com',
  max_temperature: 1,
  key_header: 'x-api-key',
  options: MESSAGES_OPTIONS,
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
  toolIdPattern: () => /^[\w-]{1,64}$/,
  path: (operation) => (operation === 'models' ? '/v1/models?limit=1000' : '/v1/messages'),
  encode: writeRequest,
  recognises,
  createReader,
  readModels: (document) => readDataPage(document, 'after_id'),
  remedies: [otherThinkingStyle('adaptive', /thinking|budget_tokens|output_config\.effort/i), ...COMMON_REMEDIES],
  loadSdk: async () => (await import('./sdk.ts')).sdk,
}
