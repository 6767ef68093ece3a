import { expect, test } from 'vitest'
import { type Reply, unknownUsage, type Usage } from '#shared/neutral.ts'
import { UsageMeter } from './usage-meter.ts'

function round(meter: UsageMeter, [asked, first, end]: [number, number, number], usage: Partial<Usage>) {
  meter.note({ type: 'start' }, asked)
  meter.note({ type: 'block_start', index: 0, block: { type: 'text', text: '' } }, asked)
  meter.note({ type: 'block_delta', index: 0, delta: 'a' }, first)
  const reply = { content: [], usage: { ...unknownUsage(), ...usage } } as unknown as Reply
  meter.note({ type: 'completed', reply }, end)
}

test('speed leaves out the waits between rounds and reasoning that was never shown', () => {
  const meter = new UsageMeter()
  round(meter, [0, 300, 800], { output_tokens: 50 })
  round(meter, [60_000, 61_000, 61_500], { output_tokens: 950, reasoning_tokens: 900 })
  expect(meter.reading).toMatchObject({
    first_token_ms: 300,
    tokens_per_second: 100,
    usage: { output_tokens: 1000, input_tokens: null },
  })
})

test.each([
  [1000, {}],
  [101, { output_tokens: 500 }],
])('there is no speed without a count, or for a reply in one piece (%#)', (end, usage) => {
  const meter = new UsageMeter()
  round(meter, [0, 100, end], usage)
  expect(meter.reading.tokens_per_second).toBeNull()
})
