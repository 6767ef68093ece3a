import { randomBytes } from 'node:crypto'
import { readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { DAY } from '../call-log/spans.ts'
import { withDatabase } from '../sqlite.ts'
import { ResponsesFile } from './responses-file.ts'
import { type Copy, RESPONSES_FILE, type Source } from './types.ts'

const ME = { token_id: 'mine', key: randomBytes(32) }
const HELD = { model_id: 'model', account: 'account', is_held: true }
const long = (label: string | number) => `${label} `.padEnd(2000, 'x')

function open(limits?: { bytes: number; responses: number }) {
  const home = scratchFolder()
  const path = join(home, RESPONSES_FILE)
  const file = new ResponsesFile(home, limits)
  onTestFinished(() => file.close())
  const find = (response_id: string, owner = ME) =>
    file.find(owner, { response_id, item_ids: [], max_size: 1e8 }).response
  return {
    file,
    path,
    find,
    keep: (id: string, copy: Partial<Copy>, source?: Source) => {
      const whole = { previous_id: undefined, preamble: [], input: [], output: [`answer ${id}`], fields: '{}', ...copy }
      file.keep(ME, { id, item_ids: [`item ${id}`], source, copy: whole })
    },
    read: (id: string) => {
      const found = find(id)
      return found === 'foreign' ? found : found?.items?.map(({ json }) => json)
    },
    rows: (table: string) =>
      withDatabase(path, (sqlite) => sqlite.prepare(`SELECT count(*) FROM ${table}`).pluck().get()),
    size: () => {
      file.close()
      return statSync(path).size
    },
  }
}

function useClock() {
  vi.useFakeTimers({ now: Date.UTC(2026, 5, 15, 12), toFake: ['Date'] })
  onTestFinished(() => void vi.useRealTimers())
  return (file: ResponsesFile, days: number) => {
    for (let day = 0; day < days; day++) {
      vi.setSystemTime(Date.now() + DAY)
      file.deleteExpired()
    }
  }
}

const steps = (count: number) => Array.from({ length: count }, (_, step) => step)
const resent = (step: number) => [
  ...steps(step).flatMap((earlier) => [long(earlier), { id: `item ${earlier}` }]),
  long(step),
]

test.each<[string, (step: number) => Partial<Copy>]>([
  ['continues by id', (step) => ({ previous_id: step ? `${step - 1}` : undefined, input: [long(step)] })],
  ['sends its history again', (step) => ({ input: resent(step) })],
  ['also changes its system prompt', (step) => ({ preamble: [`It is ${step} o’clock`], input: resent(step) })],
])('storage grows with the conversation of a client that %s', (_, copyAt) => {
  const { keep, read, rows, size } = open()
  for (const step of steps(100)) keep(`${step}`, copyAt(step))
  expect(read('99')?.slice(-200)).toEqual(steps(100).flatMap((step) => [long(step), `answer ${step}`]))
  expect(rows('links')).toBeLessThanOrEqual(300)
  expect(size()).toBeLessThan(100 * 2000 * 3)
})

test('a conversation in use keeps its beginning, and all of it goes 7 days after its last use', () => {
  const pass = useClock()
  const { file, keep, read, rows } = open()
  keep('0', { input: ['first'] })
  keep('referred', {})
  for (const step of [1, 2, 3]) {
    pass(file, 6)
    expect(
      file.find(ME, { response_id: `${step - 1}`, item_ids: ['item referred'] }).items.get('item referred'),
    ).toMatchObject({ has_copy: true })
    keep(`${step}`, { previous_id: `${step - 1}` })
  }
  expect([read('0'), read('3')]).toEqual([undefined, ['first', 'answer 0', 'answer 1', 'answer 2', 'answer 3']])
  pass(file, 7)
  expect(['items', 'links', 'responses', 'copies', 'names'].map(rows)).toEqual([0, 0, 0, 0, 0])
})

test('the owner of what an endpoint holds is known for long after the copy has gone', () => {
  const pass = useClock()
  const { file, keep, find } = open()
  keep('held', {}, HELD)
  pass(file, 31)
  expect([find('held'), find('held', { ...ME, token_id: 'other' })]).toEqual([
    { holder: { model_id: 'model', account: 'account' }, has_copy: false },
    'foreign',
  ])
  pass(file, 60)
  expect(find('held')).toBeUndefined()
})

test('past its limits the oldest go first, and no history is left with a gap', () => {
  const { keep, read, rows, size } = open({ bytes: 200_000, responses: 150 })
  for (const step of steps(200)) keep(`${step}`, { input: [long(step)] }, HELD)
  keep('late', { previous_id: '0' })
  keep('later', { input: [{ id: 'item 0' }] })
  expect([read('0'), read('late'), read('later'), read('199')]).toEqual([
    undefined,
    undefined,
    undefined,
    [long(199), 'answer 199'],
  ])
  expect(rows('responses')).toBe(150)
  expect(size()).toBeLessThan(220_000)
})

test('nothing is readable without the master key, and a damaged file is replaced', () => {
  const { file, path, keep, read, find } = open()
  keep('resp_secret', { input: ['starboard'], fields: '{"metadata":"starboard"}' })
  expect(find('resp_secret', { ...ME, key: randomBytes(32) })).toEqual({ holder: undefined, has_copy: false })
  file.close()
  expect(readFileSync(path, 'latin1')).not.toMatch(/starboard|secret/)
  writeFileSync(path, 'damaged'.repeat(1000))
  keep('next', {})
  expect([read('resp_secret'), read('next')]).toEqual([undefined, ['answer next']])
})

test('deleting any responses leaves the others whole, and deleting all leaves nothing', async () => {
  const { file, keep, read, rows } = open()
  const step = fc.record({
    from: fc.nat(9),
    preamble: fc.subarray(['a', 'b']),
    input: fc.subarray(['a', 'b', 'c']),
    deletes: fc.nat(9),
  })
  const property = fc.property(fc.array(step, { maxLength: 10 }), (turns) => {
    const expected = new Map<string, string[]>()
    for (const [at, { from, preamble, input, deletes }] of turns.entries()) {
      const earlier = expected.get(`${from}`)
      keep(`${at}`, earlier ? { previous_id: `${from}`, input, output: [] } : { preamble, input, output: [] })
      expected.set(`${at}`, [...(earlier ?? preamble), ...input])
      file.deleteCopy(ME, `${deletes}`)
      expected.delete(`${deletes}`)
    }
    for (const [id, items] of expected) {
      expect(read(id)).toEqual(items)
      file.deleteCopy(ME, id)
    }
    if (turns.length > 0) expect(['items', 'links', 'names'].map(rows)).toEqual([0, 0, 0])
  })
  await fc.assert(property, { seed: 1, numRuns: 60 })
})
