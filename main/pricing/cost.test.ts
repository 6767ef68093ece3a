import { calcPrice, waitForUpdate } from '@pydantic/genai-prices'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readPrice } from './catalogue-price.ts'
import { cacheSavingOf, costOf } from './cost.ts'

const providers = (await waitForUpdate())!
const models = providers.flatMap((provider) => provider.models.map((model) => ({ provider, model })))
/** Most models have two plain rates, and would crowd out the others. */
const intricate = models.filter(({ model }) =>
  /tiers|constraint|audio|image|reasoning|kcount/.test(JSON.stringify(model.prices)),
)
const some = fc.oneof(fc.constant(0), fc.nat(2000), fc.nat(150_000))
const HOUR = 3_600_000

test('costs agree with the catalogue’s own calculation', () => {
  const request = fc.record({
    entry: fc.oneof(fc.constantFrom(...models), fc.constantFrom(...intricate)),
    input: fc.record({ text: some, audio: some, read: some, readAudio: some, written: some, written1h: some }),
    output: fc.record({ text: some, reasoning: some, audio: some, image: some }),
    searches: fc.nat(3),
    lookedUp: fc.integer({ min: Date.parse('2025-06-01'), max: Date.parse('2027-06-01') }),
    hoursLater: fc.oneof(fc.constant(0), fc.nat(20_000)),
    tier: fc.constantFrom(undefined, 'default', 'flex', 'priority', 'constructor'),
  })
  const agrees = fc.property(
    request,
    ({ entry: { provider, model }, input, output, lookedUp, hoursLater, ...rest }) => {
      const price = readPrice(model, lookedUp)
      fc.pre(price !== null)
      const time = lookedUp + hoursLater * HOUR
      const service_tier = hoursLater === 0 ? rest.tier : undefined
      // The catalogue leaves it to its caller to count a grounded prompt once.
      const searches = /^gemini-[12]\./.test(model.id) ? Math.min(rest.searches, 1) : rest.searches
      const counts = {
        input_tokens: Object.values(input).reduce((a, b) => a + b),
        output_tokens: Object.values(output).reduce((a, b) => a + b),
        cache_read_tokens: input.read + input.readAudio,
        cache_write_tokens: input.written + input.written1h,
        cache_write_1h_tokens: input.written1h,
        input_audio_tokens: input.audio + input.readAudio,
        output_audio_tokens: output.audio,
        output_image_tokens: output.image,
      }
      const theirs = calcPrice(
        {
          ...counts,
          cache_audio_read_tokens: input.readAudio,
          output_reasoning_tokens: output.reasoning,
          web_searches: searches,
        },
        'the-model',
        {
          provider: { ...provider, models: [{ ...model, match: { equals: 'the-model' } }] },
          timestamp: new Date(time),
          priceContext: service_tier ? { service_tier } : undefined,
        },
      )
      const usage = {
        ...counts,
        cache_read_audio_tokens: input.readAudio,
        reasoning_tokens: output.reasoning,
        searches,
        service_tier,
      }
      expect(costOf(JSON.parse(JSON.stringify(price)), usage, time)).toBeCloseTo(theirs!.total_price, 8)
    },
  )
  return fc.assert(agrees, { seed: 16, numRuns: 3000 })
})

test('whatever an endpoint counts, a cost is a whole number of billionths, and never negative', () => {
  const price = { input: 3, output: 15, cache_read: 0.3, cache_write: 3.75, input_audio: 9, reasoning: 1 / 3 }
  const names = 'input output cache_read cache_write cache_write_1h reasoning input_audio cache_read_audio free_input'
  const usage = fc.record(Object.fromEntries(names.split(' ').map((name) => [`${name}_tokens`, fc.option(some)])))
  const isSound = fc.property(usage, (counts) => {
    const cost = costOf(price, counts)
    return cost >= 0 && Math.round(cost * 1e9) / 1e9 === cost
  })
  return fc.assert(isSound, { seed: 16, numRuns: 500 })
})

test('reading a cache saves money, and writing one costs some', () => {
  const price = { input: 3, output: 15, cache_read: 0.3, cache_write: 3.75 }
  const usage = { input_tokens: 10_000, output_tokens: 100 }
  expect(cacheSavingOf(price, usage)).toBe(0)
  expect(cacheSavingOf(price, { ...usage, cache_read_tokens: 10_000 })).toBe(0.027)
  expect(cacheSavingOf(price, { ...usage, cache_write_tokens: 10_000 })).toBe(-0.0075)
})
