import { existsSync, readdirSync, readFileSync, statSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { scratchStore } from '#e2e/support/scratch-store.ts'
import { KEPT_TURNS_FILE } from '#main/store/kept-turns.ts'
import { Continuity } from './continuity.ts'

const native = (data = {}) => ({ issuer: 'endpoint.key', data })
const text = (words) => ({ type: 'text', text: words })
const call = (id, more = {}) => ({ type: 'tool_call', id, name: 'weather', input: { city: 'Oslo' }, ...more })
const history = (content) => [
  { role: 'assistant', content },
  {
    role: 'user',
    content: content.flatMap(({ id }) => (id ? { type: 'tool_result', tool_call_id: id, content: [] } : [])),
  },
]
const THOUGHT = { type: 'reasoning', text: 'A private thought', native: native({ signature: 'c2ln' }) }
const OPAQUE = { type: 'opaque', native: native({ type: 'web_search_call' }) }
const SIGNED = call('a', { native: native({ signature: 'Y2FsbA==' }) })
const REPLY = [THOUGHT, text('Let me '), SIGNED, OPAQUE, text('look'), call('b'.repeat(300), { native: native() })]

async function setUp() {
  const { home, vault } = await scratchStore()
  const log = { info: vi.fn(), warn: vi.fn(), error: vi.fn(), flush: async () => {} }
  function start() {
    const continuity = new Continuity({ vault, platform: { home }, log })
    onTestFinished(() => continuity.close())
    return continuity
  }
  async function answered(continuity, reply = REPLY) {
    const ids = reply.flatMap(({ id }) => (id ? continuity.mintId(id) : []))
    await continuity.remember('default', reply, ids)
    return { ids, sent: history([text('Let me look'), ...ids.map((id) => call(id))]) }
  }
  return { home, file: join(home, KEPT_TURNS_FILE), vault, log, start, answered }
}

test('ids are unique and portable, and shorten alike for a call and its result', async () => {
  const continuity = (await setUp()).start()
  for (const original of ['', 'call_0', 'functions.weather:0', 'x'.repeat(21), 'x'.repeat(40), 'x'.repeat(41)]) {
    const id = continuity.mintId(original)
    expect(id).toMatch(/^[\w-]{1,64}$/)
    expect(id).not.toBe(continuity.mintId(original))
    const quoted = JSON.stringify({ id })
    const short = JSON.parse(continuity.shortenIds(JSON.stringify({ id, tool_call_id: id, quoted })))
    expect(short).toEqual({ id: expect.stringMatching(/^.{20,40}$/), tool_call_id: short.id, quoted })
  }
})

test('a plain call gets its id back with nothing stored', async () => {
  const { start, answered, file } = await setUp()
  const { sent } = await answered(start(), [text('Let me look'), call('call_0', { native: native() })])
  expect(start().restore('default', sent)).toEqual(history([text('Let me look'), call('call_0')]))
  expect(existsSync(file)).toBe(false)
})

test('a turn returns whole: at once from memory, and from the file in another process', async () => {
  const { start, answered } = await setUp()
  const [first, second] = [start(), start()]
  const { sent } = await answered(first)
  expect(first.restore('default', sent)).toEqual(history(REPLY))
  expect(await second.restore('default', sent)).toEqual(history(REPLY))
  expect(second.restore('default', sent)).toEqual(history(REPLY))
})

test('what the client changed or left out stays so', async () => {
  const { start, answered } = await setUp()
  const continuity = start()
  const { ids } = await answered(continuity)
  const input = { city: 'Bergen' }
  expect(continuity.restore('default', history([text('Edited'), call(ids[0], { input }), call('theirs')]))).toEqual(
    history([THOUGHT, text('Edited'), { ...SIGNED, input }, OPAQUE, call('theirs')]),
  )
})

test('nothing crosses workspaces', async () => {
  const { start, answered } = await setUp()
  const continuity = start()
  const { sent } = await answered(continuity)
  expect(JSON.stringify(await continuity.restore('other', sent))).not.toContain('native')
})

test('the file is sealed and private, and a turn is deleted after seven days', async () => {
  const { start, answered, home, file } = await setUp()
  const continuity = start()
  const { sent } = await answered(continuity)
  for (const name of readdirSync(home)) expect(readFileSync(join(home, name), 'latin1')).not.toContain(THOUGHT.text)
  if (process.platform !== 'win32') expect(statSync(file).mode & 0o777).toBe(0o600)

  onTestFinished(() => void vi.useRealTimers())
  vi.useFakeTimers({ toFake: ['Date'], now: Date.now() + 7 * 86_400_000 + 1 })
  expect(JSON.stringify(await continuity.restore('default', sent))).not.toContain('native')
  // The leap to this date counts from the fifth day of use.
  for (let day = 0; day < 5; day++, vi.setSystemTime(Date.now() + 86_400_000)) start()
  vi.useRealTimers()
  expect(JSON.stringify(await start().restore('default', sent))).not.toContain('native')
})

test.each(['', 'Not a database. '.repeat(500)])('a damaged file is replaced (%#)', async (damage) => {
  const { start, answered, file } = await setUp()
  const continuity = start()
  writeFileSync(file, damage)
  const { sent } = await answered(continuity)
  expect(await start().restore('default', sent)).toEqual(history(REPLY))
})

test('a locked vault fails no reply', async () => {
  const { start, answered, vault, log } = await setUp()
  vi.spyOn(vault, 'sealText').mockRejectedValue(new Error('Locked'))
  const continuity = start()
  expect(continuity.restore('default', (await answered(continuity)).sent)).toEqual(history(REPLY))
  expect(log.warn).toHaveBeenCalledOnce()
})
