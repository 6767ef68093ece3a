import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseBypassList } from './bypass.ts'
import { connectionError, proxyError } from './connection-error.ts'
import { allowedAddresses } from './lookup.ts'
import { chooseProxy, type NetworkPolicy } from './policy.ts'
import { parseProxy } from './proxy.ts'

const found = (...addresses: string[]) =>
  addresses.map((address) => ({ address, family: address.includes(':') ? 6 : 4 }))

test('a name keeps only its addresses that are not link-local, and is refused without any', () => {
  expect(allowedAddresses(found('fe80::1%en0', '192.168.1.2'))).toEqual(found('192.168.1.2'))
  expect(allowedAddresses(found('169.254.0.1', '::ffff:169.254.0.1', 'fe80::1'))).toMatchObject({
    details: { reason: 'url_link_local' },
  })
})

test.each([
  ['a.test', 'https://b.a.test', true],
  ['x.test, .A.test', 'https://a.test.', true],
  ['*.a.test', 'https://ba.test', false],
  ['a.test:443', 'https://a.test', true],
  ['a.test:443', 'http://a.test', false],
  ['10.0.0.0/8', 'http://10.2.3.4', true],
  ['10.0.0.0/8', 'http://11.2.3.4', false],
  ['fd00::1', 'http://[fd00:0::1]', true],
  ['<local>', 'http://gpu', true],
  ['10.0.0.0/99 *', 'http://a.test', true],
  ['', 'http://a.test', false],
])('whether the bypass list "%s" covers %s: %s', (list, url, covered) => {
  expect(parseBypassList(list).covers(new URL(url))).toBe(covered)
})

test('no text makes the parsers throw', async () => {
  const piece = fc.oneof(fc.string(), fc.ipV4(), fc.ipV6(), fc.constantFrom('socks5://', '/', '/8', ':', '%', '@', '['))
  const parses = fc.property(fc.array(piece, { maxLength: 4 }), (pieces) => {
    expect(() => [parseProxy(pieces.join('')), parseBypassList(pieces.join(''))]).not.toThrow()
  })
  await fc.assert(parses, { seed: 1, numRuns: 500 })
})

const SYSTEM: NetworkPolicy = {
  proxy_mode: 'system',
  proxy_url: 'manual:1',
  proxy_bypass: '',
  certificates: [],
  openCredentials: async () => undefined,
}
const resolveProxy = async () => 'SOCKS5 system:1; DIRECT'
const TARGET = new URL('https://a.test')

test.each<[Partial<NetworkPolicy>, Record<string, string>, string | undefined]>([
  [{}, {}, 'system'],
  [{}, { HTTP_PROXY: 'plain:1' }, 'system'],
  [{}, { ALL_PROXY: 'socks5h://all' }, 'all'],
  [{}, { ALL_PROXY: 'all:1', HTTPS_PROXY: 'upper:1', https_proxy: 'lower:1' }, 'lower'],
  [{}, { HTTPS_PROXY: 'upper:1', NO_PROXY: 'a.test' }, undefined],
  [{ proxy_mode: 'none' }, { HTTPS_PROXY: 'upper:1' }, undefined],
  [{ proxy_mode: 'manual' }, { NO_PROXY: '*' }, 'manual'],
  [{ proxy_mode: 'manual', proxy_bypass: 'a.test' }, {}, undefined],
])('%j with %j chooses %s', async (policy, env, hostname) => {
  expect((await chooseProxy(TARGET, { ...SYSTEM, ...policy }, { env, resolveProxy }))?.hostname).toBe(hostname)
})

test('the system may say to go direct, but an unusable proxy never means that', async () => {
  expect(await chooseProxy(TARGET, SYSTEM, { env: {}, resolveProxy: async () => 'DIRECT' })).toBeUndefined()
  await expect(chooseProxy(TARGET, SYSTEM, { env: { ALL_PROXY: 'socks4://old' } })).rejects.toMatchObject({
    details: { reason: 'proxy_unsupported' },
  })
})

test.each([
  ['ENOTFOUND', '', 'linux', true, 'dns', 'proxy'],
  ['EAI_AGAIN', '', 'linux', false, 'offline', 'offline'],
  ['ENETUNREACH', '192.0.2.1', 'linux', false, 'offline', 'offline'],
  ['EHOSTUNREACH', '192.168.1.2', 'darwin', true, 'local_network', 'local_network'],
  ['EHOSTUNREACH', '192.0.2.1', 'darwin', true, 'unreachable', 'proxy'],
  ['EHOSTUNREACH', '192.168.1.2', 'linux', true, 'unreachable', 'proxy'],
] as const)('%s at "%s" on %s, online %s, is %s, and %s for a proxy', (code, address, os, online, direct, proxied) => {
  const failure = Object.assign(new Error(), { code, address })
  const machine = { os, isOnline: () => online }
  expect(connectionError(new AggregateError([failure]), machine).details.reason).toBe(direct)
  expect(proxyError(failure, machine).details.reason).toBe(proxied)
})
