import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { filterSchema } from '#shared/activity.ts'
import { callsHref, PERIODS, viewOf } from './address.ts'

const throughAddress = (view) => viewOf(new URL(callsHref(view), 'http://localhost').hash.split('/')[3])

test('any name comes back from the address as it went in', async () => {
  const name = fc.oneof(fc.string({ minLength: 1, unit: 'grapheme' }), fc.constantFrom('a/b', 'a&call=b', '#%', ' + '))
  const view = fc.record({ model: name, token: fc.option(name), route: fc.option(name) }, { requiredKeys: [] })
  await fc.assert(
    fc.property(view, (each) => {
      expect(throughAddress(each)).toEqual({ ...each })
    }),
    { seed: 1 },
  )
})

test('any address gives a filter that the core accepts', async () => {
  const field = fc.constantFrom(...Object.keys(filterSchema.shape), '__proto__')
  const value = fc.oneof(fc.string(), fc.double().map(String), fc.bigInt().map(String), fc.constantFrom('0', '%'))
  await fc.assert(
    fc.property(fc.array(fc.tuple(field, value)), (pairs) => {
      const view = viewOf(pairs.map((pair) => pair.join('=')).join('&'))
      expect(filterSchema.parse({ workspace: 'default', period_ms: 'today', ...view }).workspace).toBe('default')
    }),
    { seed: 1 },
  )
})

test('what makes no sense is left out, and the rest is kept', () => {
  expect(viewOf('outcome=failed&error_code=toString&purpose=x&model=&from=9&to=3&period_ms=7200000')).toEqual({
    outcome: 'failed',
    period_ms: PERIODS.day,
  })
})
