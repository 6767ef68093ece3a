import { expect, test } from 'vitest'
import { extraAddressOf, isOwnHost, leadsToGateway } from './addresses.ts'

test.each([
  [' 172.17.0.1 ', '172.17.0.1'],
  ['[FD00:0:0::1]', 'fd00::1'],
  ['::1', '::1'],
  ['127.0.0.1', null],
])('%s is the address %s', (typed, address) => expect(extraAddressOf(typed)).toBe(address))

test.each([
  ...['0.0.0.0', '::', '[0:0::0]', '::ffff:0.0.0.0'].map((typed) => [typed, 'gateway_host_wildcard']),
  ...['', 'localhost', '10.0.0.1:7787', '10.1', '169.254.1.1', 'fd00::1%eth0', '224.0.0.1', '255.255.255.255'].map(
    (typed) => [typed, 'gateway_host_invalid'],
  ),
])('"%s" is refused', (typed, reason) => {
  expect(() => extraAddressOf(typed)).toThrow(expect.objectContaining({ details: expect.objectContaining({ reason }) }))
})

test.each([
  ['LOCALHOST:7787', null, true],
  ['[::1]', null, true],
  ['host.docker.internal:7787', null, true],
  ['host.containers.internal:7787', null, true],
  ['172.17.0.1:7787', null, false],
  ['172.17.0.1:7787', '172.17.0.1', true],
  ['172.17.0.10:7787', '172.17.0.1', false],
  ['[fd00::1]:7787', 'fd00::1', true],
  ['host.docker.internal.site.example', '172.17.0.1', false],
  ['', null, false],
])('Host %s, with the extra address %s: %s', (host, extra, isOwn) => expect(isOwnHost(host, extra)).toBe(isOwn))

test.each([
  ['127.0.0.9', null, true],
  ['172.17.0.1', '172.17.0.1', true],
  ['[fd00::1]', 'fd00::1', true],
  ['host.docker.internal', '192.168.1.5', true],
  // Modelbay in a container may use another on the computer that runs it.
  ['host.docker.internal', null, false],
  ['172.17.0.2', '172.17.0.1', false],
])('a model at %s, with the extra address %s, is the gateway: %s', (hostname, extra, loops) => {
  expect(leadsToGateway(hostname, extra)).toBe(loops)
})
