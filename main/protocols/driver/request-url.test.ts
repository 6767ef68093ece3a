import { expect, test } from 'vitest'
import { requestUrl } from './request-url.ts'
import { protocolOf } from '../table.ts'

const CHAT = 'openai_chat_completions'
const GEMINI = 'gemini_generate_content'

test.each([
  [CHAT, 'https://h.example', 'm', {}, 'generate', '/chat/completions'],
  [CHAT, 'https://h.example/v1//', 'm', {}, 'stream', '/v1/chat/completions'],
  [CHAT, 'https://h.example/v1?b=2&a=%20', 'm', {}, 'models', '/v1/models?b=2&a=%20'],
  [CHAT, 'https://h.example/v1', 'a/b', { paths: { chat: '/run/{model}' } }, 'generate', '/v1/run/a%2Fb'],
  ['openai_responses', 'https://h.example/v1', 'm', {}, 'generate', '/v1/responses'],
  ['anthropic_messages', 'https://h.example/relay?z=1', 'm', {}, 'generate', '/relay/v1/messages?z=1'],
  [GEMINI, 'https://h.example?z=1', 'models/m', {}, 'stream', '/v1beta/models/m:streamGenerateContent?z=1&alt=sse'],
  [GEMINI, 'https://h.example', 'org/m', { api_version: 'v1' }, 'generate', '/v1/models/org/m:generateContent'],
  [GEMINI, 'https://h.example', '../x?y#z', {}, 'generate', '/v1beta/models/..%2Fx%3Fy%23z:generateContent'],
  [
    GEMINI,
    'https://h.example',
    'm',
    { paths: { chat: '/p/{model}:generateContent' } },
    'stream',
    '/p/m:streamGenerateContent?alt=sse',
  ],
])('%s at %s with model %s and %j', (id, base_url, model, options, operation, expected) => {
  expect(requestUrl(protocolOf(id), { base_url, model, options }, operation).href).toBe(`https://h.example${expected}`)
})
