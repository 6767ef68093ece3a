import { setImmediate as nextTurn } from 'node:timers/promises'
import { expect, test } from 'vitest'
import { CallPacer } from './call-pacer.ts'

const LOCAL = { provider_id: 'local', base_url: 'http://127.0.0.1:1/v1' }
const REMOTE = { provider_id: 'remote', base_url: 'https://relay.example/v1' }
const QUICK = { status: null, outcome: 'ok', latency_ms: 300 } as const
const SLOW = { ...QUICK, latency_ms: 20_000 }
const LIMITED = { status: 429, outcome: 'failed', latency_ms: 10 } as const

test.each([
  ['a local server, at first', {}, LOCAL, [], 2],
  ['a quick local server', {}, LOCAL, [QUICK, QUICK, QUICK], 16],
  ['a slow local server', {}, LOCAL, [SLOW, SLOW], 1],
  ['a slow provider', {}, REMOTE, [SLOW], 16],
  ['a provider that has limited the rate', {}, REMOTE, [LIMITED, QUICK, QUICK], 4],
  ['a fixed pace', { local: 1 }, LOCAL, Array.from({ length: 50 }, () => QUICK), 1],
])('calls at once: %s', async (_, fixed, model, seen, expected) => {
  const pacer = new CallPacer(fixed)
  for (const request of seen) pacer.learn(model, request)
  let begun = 0
  for (let count = 0; count < 40; count++) void pacer.run(model, () => new Promise(() => begun++))
  await nextTurn()
  expect(begun).toBe(expected)
})
