import { expect, test } from 'vitest'
import { readSmokeArguments } from './arguments.ts'

const read = (url: string, ...more: string[]) =>
  readSmokeArguments(['--protocol-smoke', 'openai_responses', '--base-url', url, ...more])

test.each(['http://127.0.0.1:8080/', 'http://[::1]:8080/v1'])('takes %s', (url) => {
  expect(read(url, '--report', 'a.json')).toEqual({ protocol: 'openai_responses', url: new URL(url), report: 'a.json' })
})

test.each(['http://models.example', 'http://127.0.0.1.example', 'http://192.0.2.1', 'ftp://127.0.0.1', 'nonsense'])(
  'refuses %s, which is no loopback URL',
  (url) => expect(() => read(url)).toThrow('only a loopback URL'),
)

test.each([
  ['http://127.0.0.1', '--key', 'invented'],
  ['http://127.0.0.1', '--api-key=invented'],
  ['http://127.0.0.1', 'invented'],
  ['http://user:invented@127.0.0.1'],
  ['http://127.0.0.1/?key=invented'],
])('refuses a key without repeating it: %s %s', (url, ...more) => {
  expect(() => read(url, ...more)).toThrow(/^(?!.*invented).*no key/)
})
