import { expect, test } from 'vitest'
import { mendBaseUrl } from './mend-base-url.ts'

const VERSION_IN_BASE = { base_version: '/v1' }
const VERSION_IN_PATH = {}

test.each([
  ['', VERSION_IN_BASE, '/v1'],
  ['/relay/?zone=b', VERSION_IN_BASE, '/relay/v1?zone=b'],
  ['/v1/v1', VERSION_IN_BASE, '/v1'],
  ['/v1/chat/completions/', VERSION_IN_BASE, '/v1'],
  ['/api/paas/v4/responses', VERSION_IN_BASE, '/api/paas/v4'],
  ['/chat/completions', VERSION_IN_BASE, ''],
  ['/v1', VERSION_IN_BASE, undefined],
  ['/v1beta/openai', VERSION_IN_BASE, undefined],
  ['/anthropic/v1', VERSION_IN_PATH, '/anthropic'],
  ['/v1/messages', VERSION_IN_PATH, ''],
  ['/v1beta/models/m:generateContent', VERSION_IN_PATH, ''],
  ['/anthropic', VERSION_IN_PATH, undefined],
])('%s with %j becomes %s', (path, protocol, expected) => {
  expect(mendBaseUrl(`https://v1.example:8443${path}`, protocol)).toBe(
    expected === undefined ? undefined : `https://v1.example:8443${expected}`,
  )
})
