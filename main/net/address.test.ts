import { expect, test } from 'vitest'
import { isLinkLocal, isLoopback } from './address.ts'

const hostOf = (host) => new URL(`http://${host}`).hostname

test.each([
  'localhost',
  'LOCALHOST.',
  'app.localhost',
  '127.0.0.1',
  '127.9.8.7',
  '2130706433',
  '0.0.0.0',
  '[::1]',
  '[::ffff:127.0.0.1]',
])('%s is loopback', (host) => expect(isLoopback(hostOf(host))).toBe(true))

test.each(['localhost.example', 'notlocalhost', '127.0.0.1.example', '128.0.0.1', '192.168.1.2', '[::2]'])(
  '%s is not loopback',
  (host) => expect(isLoopback(hostOf(host))).toBe(false),
)

test.each([
  ['169.254.0.1', true],
  ['0xa9fe0001', true],
  ['[::ffff:169.254.0.1]', true],
  ['[fe80::1]', true],
  ['[febf::1]', true],
  ['169.255.0.1', false],
  ['[fec0::1]', false],
  ['models.example', false],
])('whether %s is link-local: %s', (host, expected) => expect(isLinkLocal(hostOf(host))).toBe(expected))
