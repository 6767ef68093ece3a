import { setImmediate } from 'node:timers/promises'
import { afterAll, beforeEach, expect, test } from 'vitest'
import { PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { textOf, userMessage } from '#shared/neutral.ts'

const server = await startContractServer()
const core = await openTestApp()
await core.addInService(modelAt(server, PROTOCOL_IDS[0]))
beforeEach(() => server.clear())
afterAll(() => Promise.all([server.close(), core.close()]))

const calling = (...calls) => ({
  answer: { tool_calls: calls.map(([name, input = {}], nth) => ({ id: `call_${nth}`, name, input })) },
})
const tool = (name, run, safe = false) => ({ name, parameters: { type: 'object' }, run, safe })
const run = (options, request = {}) =>
  core.app.client.runTools({ workspace: 'default' }, { messages: [userMessage('Go')], ...request }, options)
const resultsOf = ({ messages }) =>
  messages[1].content.map(({ content, is_error = false }) => [content[0].text, is_error])

test('approval comes first, safe tools overlap, and the others run alone in their place', async () => {
  const log = []
  const logged = (name, safe) =>
    tool(
      name,
      async ({ n }) => {
        log.push(`${name}${n}+`)
        await setImmediate()
        log.push(`${name}${n}-`)
        return 'done'
      },
      safe,
    )
  server.script(calling(['read', { n: 1 }], ['read', { n: 2 }], ['write', { n: 3 }], ['read', { n: 4 }]))
  const approve = async (calls) => (log.push('approve'), calls.map(() => true))
  await run({ tools: [logged('read', true), logged('write', false)], approve })
  expect(log.join(' ')).toBe('approve read1+ read2+ read1- read2- write3+ write3- read4+ read4-')
})

test('duplicates are dropped, and refusals, failures and unknown tools return to the model as errors', async () => {
  server.script(
    calling(['echo', { a: 1, b: 2 }], ['echo', { b: 2, a: 1 }], ['echo', { a: 0 }], ['broken'], ['absent']),
    { answer: { text: 'Done' } },
  )
  const tools = [tool('echo', async ({ a }) => `got ${a}`), tool('broken', () => Promise.reject(new Error('No disk')))]
  const outcome = await run({ tools, approve: async (calls) => calls.map(({ input }) => input.a !== 0) })
  expect(resultsOf(outcome)).toEqual([
    ['got 1', false],
    ['The user declined this call.', true],
    ['No disk', true],
    ['There is no tool named absent.', true],
  ])
  expect(textOf(outcome.reply.content)).toBe('Done')
})

test('a forced choice holds for one round, and the loop ends after ten', async () => {
  server.respond(() => calling(['again']))
  await expect(run({ tools: [tool('again', async () => 'more')] }, { tool_choice: 'required' })).rejects.toMatchObject({
    code: 'MODEL_TOO_MANY_TOOL_ROUNDS',
  })
  expect(server.requests.map(({ body }) => body.tool_choice)).toEqual(['required', ...Array.from({ length: 9 })])
})

test('stopping does not wait for an approval that never comes', async () => {
  server.script(calling(['echo']))
  const stop = new AbortController()
  const approve = () => (stop.abort(), new Promise(() => {}))
  await expect(run({ tools: [tool('echo', async () => '')], approve, signal: stop.signal })).rejects.toMatchObject({
    code: 'MODEL_CANCELLED',
  })
})
