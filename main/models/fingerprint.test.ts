import { expect, test } from 'vitest'
import { fingerprintOf } from './fingerprint.ts'

const PLAIN = {
  api_protocol: 'openai_chat_completions',
  base_url: 'https://models.example/v1',
  model: 'm',
  key_revision: 1,
  protocol_options: {},
  security_revision: 1,
}

test.each([
  ['a plain model', {}, '73f390c163f54f6aa6c1f8476dde8f7288e1f2380fd0f3138ed43ee5860cc231'],
  [
    'another spelling of the same URL',
    { base_url: 'HTTPS://Models.Example:443/v1/' },
    '73f390c163f54f6aa6c1f8476dde8f7288e1f2380fd0f3138ed43ee5860cc231',
  ],
  [
    'a URL without a path',
    { api_protocol: 'anthropic_messages', base_url: 'https://models.example' },
    '70490383a116dadf2672077a2d23f7eafcbe2dfd9b7c7b8c40b310915669ae69',
  ],
  [
    'a port and a mixed-case path',
    {
      api_protocol: 'gemini_generate_content',
      base_url: 'http://localhost:8080/Relay/LLM/',
      key_revision: 2,
      security_revision: 3,
    },
    '5208138489010e608bdb2795ed7ac2c86b195cee03f221ec201bab73270e8e7d',
  ],
  [
    'an unsorted query',
    { api_protocol: 'openai_responses', base_url: 'https://models.example/v1?zone=b&api-version=3' },
    'f75dcf16dad185802560b3633b62d86c0c898fb81e215249ad9d2970446f5120',
  ],
  [
    'nested options',
    {
      protocol_options: { token_field: 'max_tokens', thinking: { type: 'enabled', clear_thinking: false } },
      security_revision: 2,
    },
    'e6a3c30a17365e2b8530f1e7bdb54d23c2a4cec0bfa2a3796ebb9f21b6ec7b1e',
  ],
  [
    'numeric keys, null and an empty string',
    { protocol_options: { extra_body: { logit_bias: { '9': -1, '10': 0.5 }, a: null, b: '' } }, security_revision: 2 },
    'ee111b5479ba4dde85a45621207c18bec2e11ddf2c1fa04c353305cf96e6a8d4',
  ],
  [
    'decomposed and non-ASCII text',
    { model: 'cafe\u0301-通义' },
    '1acda6171157ea6e4a6b148fa843ac469368cf03cc930a14e07aa6a318eab28b',
  ],
])('the fingerprint of %s never changes', (_, differences, sha256) => {
  const { protocol_options, ...model } = { ...PLAIN, ...differences }
  const options_by_protocol = { another_protocol: { ignored: true }, [model.api_protocol]: protocol_options }
  expect(fingerprintOf({ ...model, options_by_protocol })).toBe(sha256)
})
