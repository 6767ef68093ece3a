import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { normalOrigin } from './origins.ts'

test.each([
  [' HTTPS://Chat.Example:443/ ', 'https://chat.example'],
  ['http://localhost:3000', 'http://localhost:3000'],
  ['http://[0::1]:80', 'http://[::1]'],
  ['https://bücher.example', 'https://xn--bcher-kva.example'],
])('%s is spelt %s', (typed, origin) => expect(normalOrigin(typed)).toBe(origin))

test.each([
  '',
  '*',
  'null',
  'chat.example',
  'localhost:3000',
  'https://*.example',
  'https://a.example/app',
  'https://a.example?x',
  'https://me@a.example',
  'https://',
  'https://a.example,b.example',
  'app://notes',
])('"%s" cannot be named', (typed) =>
  expect(() => normalOrigin(typed)).toThrow(expect.objectContaining({ code: 'INPUT_INVALID' })),
)

test('an origin that a browser sends is kept as it is', async () => {
  const origins = fc.webUrl().map((url) => new URL(url).origin)
  await fc.assert(
    fc.property(origins, (origin) => normalOrigin(origin) === origin),
    { seed: 1 },
  )
})
