import { once } from 'node:events'
import { createServer } from 'node:http'
import * as fc from 'fast-check'
import { OpenAI } from 'openai'
import { afterAll, beforeAll, describe, expect, test } from 'vitest'
import { textOf, unknownUsage } from '#shared/neutral.ts'
import { chat } from '../chat/protocol.ts'
import { ReplyBuilder } from '../reading/reply-builder.ts'
import { ReplyReader } from '../reading/reply-reader.ts'
import { responses } from '../responses/protocol.ts'
import { PROTOCOLS } from '../table.ts'

const SEEDED = { seed: 20_270_102, numRuns: 40 }
const ASKING = { messages: [{ role: 'user', content: 'Hi' }], input: 'Hi', stream_options: { include_usage: true } }
const USAGE = { ...unknownUsage(), input_tokens: 11, output_tokens: 7 }

const words = fc.string({ unit: 'grapheme', maxLength: 8 }).map((text) => `A${text}.`)
const input = fc.dictionary(fc.stringMatching(/^[a-z]{1,4}$/), fc.oneof(words, fc.nat()), {
  maxKeys: 3,
  noNullPrototype: true,
})
const said = (text) => ({ type: 'text', text })
const callsOf = (inputs, turn = 0) =>
  inputs.map((value, n) => ({ type: 'tool_call', id: `call_${turn}_${n}`, name: 'look', input: value }))

const requests = fc
  .record({
    system: words,
    first: words,
    rounds: fc.array(
      fc.record({ text: words, inputs: fc.array(input, { maxLength: 2 }), result: words, next: words }),
      { maxLength: 3 },
    ),
    max_output_tokens: fc.integer({ min: 16, max: 9999 }),
    tool_choice: fc.constantFrom('auto', 'required', { name: 'look' }),
  })
  .map(({ first, rounds, ...settings }) => ({
    ...settings,
    tools: [{ name: 'look', description: 'Looks', parameters: { type: 'object', properties: {} } }],
    messages: [
      { role: 'user', content: [said(first)] },
      ...rounds.flatMap(({ text, inputs, result, next }, turn) => {
        const calls = callsOf(inputs, turn)
        const results = calls.map(({ id }) => ({ type: 'tool_result', tool_call_id: id, content: [said(result)] }))
        return [
          { role: 'assistant', content: [said(text), ...calls] },
          { role: 'user', content: [...results, said(next)] },
        ]
      }),
    ],
  }))

const answers = fc.record({ reasoning: words, text: words, inputs: fc.array(input, { maxLength: 3 }) })
const encode = (protocol, request) =>
  JSON.parse(JSON.stringify(protocol.request.write({ request, model: 'm', options: {}, stream: false })))

/** The answer as an adapter streams it, in single characters, with its calls interleaved and keep-alives between. */
function written(adapter, { reasoning, text, inputs }) {
  const parsed = adapter.read(ASKING)
  const writer = parsed.stream('mine')
  let frames = writer.keepAlive()
  const builder = new ReplyBuilder({ issuer: 'i', onEvent: (event) => (frames += writer.block(event)) })
  for (const piece of reasoning) builder.append('reasoning', piece)
  for (const piece of text) builder.append('text', piece)
  const drafts = callsOf(inputs).map(({ id, name, input }) => [builder.openCall(id, name), JSON.stringify(input)])
  for (const [draft, json] of drafts) builder.appendArguments(draft, json.slice(0, 1))
  frames += writer.keepAlive()
  for (const [draft, json] of drafts) builder.appendArguments(draft, json.slice(1))
  const reply = { stop_reason: builder.finish(), content: builder.content, usage: USAGE }
  return { streamed: frames + writer.end(reply), whole: JSON.stringify(parsed.reply(reply, 'mine')) }
}

let serving = ''
let client: OpenAI
const server = createServer((request, response) => {
  request.resume()
  response.writeHead(200, { 'content-type': 'text/event-stream' }).end(serving)
})
beforeAll(async () => {
  await once(server.listen(0, '127.0.0.1'), 'listening')
  client = new OpenAI({ baseURL: `http://127.0.0.1:${server.address().port}`, apiKey: 'key', maxRetries: 0 })
})
afterAll(() => void server.close())

const STRICT = { name: 'look', strict: true, parameters: { type: 'object', properties: {} } }

async function throughChatSdk() {
  const tools = [{ type: 'function' as const, function: STRICT }]
  const { choices } = await client.chat.completions.stream({ model: 'm', messages: [], tools }).finalChatCompletion()
  const { content, tool_calls = [] } = choices[0].message
  return [content, tool_calls.map((call) => call.function.parsed_arguments)]
}

async function throughResponsesSdk() {
  const tools = [{ type: 'function' as const, ...STRICT }]
  const { output, output_text } = await client.responses.stream({ model: 'm', input: 'Hi', tools }).finalResponse()
  return [output_text, output.filter((item) => item.type === 'function_call').map((item) => item.parsed_arguments)]
}

describe.each([
  { protocol: chat, throughSdk: throughChatSdk },
  { protocol: responses, throughSdk: throughResponsesSdk },
])('$protocol.label', async ({ protocol, throughSdk }) => {
  const adapter = await protocol.loadAdapter()

  test('a request keeps its meaning through the adapter and every driver', async () => {
    await fc.assert(
      fc.property(requests, (request) => {
        const read = adapter.read(encode(protocol, request))
        expect([read.request, read.dropped]).toEqual([request, []])
        for (const driver of PROTOCOLS) expect(encode(driver, read.request)).toEqual(encode(driver, request))
      }),
      SEEDED,
    )
  })

  test('a reply keeps its meaning through the writers and our reader', async () => {
    await fc.assert(
      fc.property(answers, fc.constantFrom('streamed', 'whole'), (answer, form) => {
        const builder = new ReplyBuilder({ issuer: 'i' })
        const reader = new ReplyReader(protocol.reply, builder)
        reader.feed(written(adapter, answer)[form])
        reader.end(false)
        expect(builder.finish()).toBe(answer.inputs.length > 0 ? 'tool_use' : 'stop')
        const { content, usage } = builder
        expect([textOf(content, 'reasoning'), textOf(content)]).toEqual([answer.reasoning, answer.text])
        expect(content.filter(({ type }) => type === 'tool_call')).toMatchObject(callsOf(answer.inputs))
        expect(usage).toMatchObject({ input_tokens: 11, output_tokens: 7, total_tokens: 18 })
      }),
      SEEDED,
    )
  })

  test("the SDK's stream helper accepts every stream", async () => {
    await fc.assert(
      fc.property(answers, async (answer) => {
        serving = written(adapter, answer).streamed
        expect(await throughSdk()).toEqual([answer.text, answer.inputs])
      }),
      { ...SEEDED, numRuns: 15 },
    )
  })
})
