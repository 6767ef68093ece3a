import { expect, test } from 'vitest'
import { affectedProtocols, newProviderOf } from './values.ts'

const endpoint = (api_protocol, base_url) => ({ api_protocol, base_url })
const preset = {
  id: 'vendor',
  endpoints: [
    endpoint('chat', 'https://west.example/v1'),
    endpoint('chat', 'https://east.example/v1'),
    endpoint('messages', 'https://east.example/anthropic'),
  ],
}
const typed = { name: '', api_protocol: 'chat', key: 'key', more_keys: [], headers: [] }

test.each([
  ['https://west.example/v1', {}],
  ['https://east.example/v1', { messages: 'https://east.example/anthropic' }],
  ['https://east.example/relay', {}],
])('a provider at %s gets only the preset URLs that stand beside it', (base_url, others) => {
  const provider = newProviderOf({ ...typed, base_url }, preset, ['vendor'])
  expect(provider.name).toBe('vendor-2')
  expect(provider.base_urls).toEqual({ chat: base_url, ...others })
})

test.each([
  [{ name: 'other', keys: [''], headers: { team: '' } }, []],
  [{ base_urls: { chat: 'a', messages: 'moved', gemini: 'new' } }, ['messages']],
  [{ add_keys: ['key'] }, ['chat', 'messages']],
  [{ no_key: true }, ['chat', 'messages']],
  [{ headers: { team: null } }, ['chat', 'messages']],
])('%j affects the models of %j', (patch, protocols) => {
  expect(affectedProtocols(patch, { key_status: 'set', base_urls: { chat: 'a', messages: 'b' } })).toEqual(protocols)
})
