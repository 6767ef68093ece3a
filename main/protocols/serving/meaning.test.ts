// What one side of a protocol writes, its other side must read as the same thing.
import * as fc from 'fast-check'
import { describe, expect, it } from 'vitest'
import type { JsonObject } from '#shared/json.ts'
import {
  type AssistantBlock,
  type Message,
  type ModelRequest,
  type Reply,
  textOf,
  userMessage,
} from '#shared/neutral.ts'
import { gemini } from '../gemini/protocol.ts'
import { messages } from '../messages/protocol.ts'
import type { Protocol } from '../protocol.ts'
import { ReplyBuilder } from '../reading/reply-builder.ts'
import { ReplyReader } from '../reading/reply-reader.ts'
import { PROTOCOLS } from '../table.ts'

const RUNS = { seed: 8, numRuns: 60 }
const overWire = <Value>(value: Value): Value => JSON.parse(JSON.stringify(value))
const words = fc
  .string({ unit: fc.constantFrom('a', ' ', '\n', '"', '\\', '}', '模', '😀'), maxLength: 8 })
  .map((rest) => `w${rest}`)
const input = fc
  .dictionary(fc.constantFrom('a', 'snake_case', 'type'), fc.oneof(words, fc.nat(), fc.array(words, { maxLength: 2 })))
  .map(overWire)
const name = fc.constantFrom('look', 'write')
const round = fc.record({
  said: words,
  calls: fc.array(fc.record({ name, input, result: words }), { minLength: 1, maxLength: 3 }),
})

const requests: fc.Arbitrary<ModelRequest> = fc.record({
  system: words,
  messages: fc.tuple(words, fc.array(round, { maxLength: 3 })).map(([prompt, rounds]) => [
    userMessage(prompt),
    ...rounds.flatMap(({ said, calls }, turn): Message[] => [
      {
        role: 'assistant',
        content: [
          { type: 'text', text: said },
          ...calls.map((call, nth): AssistantBlock => ({
            type: 'tool_call',
            id: `c${turn}_${nth}`,
            name: call.name,
            input: call.input,
          })),
        ],
      },
      {
        role: 'user',
        content: calls.map(({ result }, nth) => ({
          type: 'tool_result',
          tool_call_id: `c${turn}_${nth}`,
          content: [{ type: 'text', text: result }],
        })),
      },
    ]),
  ]),
  tools: words.map((description) =>
    ['look', 'write'].map((tool) => ({
      name: tool,
      description,
      parameters: { type: 'object', properties: { a: { type: 'string' } } },
    })),
  ),
  tool_choice: fc.constantFrom('auto', 'none', 'required', { name: 'write' }),
  temperature: fc.constantFrom(0, 0.5),
  max_output_tokens: fc.integer({ min: 16, max: 9000 }),
})

/** Ids become their calls' places, since not every protocol keeps them. */
function meaningOf({ system, messages: turns, tools, tool_choice, temperature, max_output_tokens }: ModelRequest) {
  const blocks = turns.flatMap(({ role, content }) => content.map((block) => ({ role, ...block })))
  const placeOf = (id: string) => blocks.findIndex((block) => block.type === 'tool_call' && block.id === id)
  const history = blocks.map((block) => {
    if (block.type === 'tool_call') return { ...block, id: placeOf(block.id) }
    return block.type === 'tool_result' ? { ...block, tool_call_id: placeOf(block.tool_call_id) } : block
  })
  return {
    system,
    history,
    tools: tools?.map((tool) => ({ ...tool, strict: tool.strict ?? false })),
    tool_choice,
    temperature,
    max_output_tokens,
  }
}

async function through(protocol: Protocol, request: ModelRequest) {
  const body = overWire(protocol.request.write({ request, model: 'm', options: {}, stream: false }))
  return (await protocol.loadAdapter()).read(body)
}

function readBack(protocol: Protocol, body: string) {
  const builder = new ReplyBuilder({ issuer: 'test' })
  const reader = new ReplyReader(protocol.reply, builder)
  reader.feed(body)
  reader.end(false)
  return gistOf({ stop_reason: builder.finish(), content: builder.content, usage: builder.usage })
}

function gistOf({ content, stop_reason, usage }: Pick<Reply, 'content' | 'stop_reason' | 'usage'>) {
  const calls = content.flatMap((block) => (block.type === 'tool_call' ? [[block.id, block.name, block.input]] : []))
  return { text: textOf(content), reasoning: textOf(content, 'reasoning'), calls, stop_reason, usage }
}

describe.each<Protocol>([messages, gemini])('the $label adapter', (protocol) => {
  it.each(PROTOCOLS)('keeps a request’s meaning on its way to $label', async (driver) => {
    const property = fc.property(requests, async (request) => {
      const parsed = await through(protocol, request)
      expect(meaningOf((await through(driver, parsed.request)).request)).toEqual(meaningOf(request))
    })
    await fc.assert(property, RUNS)
  })

  it('keeps a reply’s meaning, whole or streamed, however its blocks interleave', async () => {
    const parsed = await through(protocol, { messages: [userMessage('Hi')], reasoning_effort: 'low' })
    const step = fc.oneof(
      fc.tuple(fc.constantFrom('text', 'reasoning'), words),
      fc.tuple(fc.nat(2), fc.integer({ min: 1, max: 12 })),
    )
    const property = fc.property(
      fc.array(input, { maxLength: 3 }),
      fc.array(step, { maxLength: 20 }),
      (inputs: JsonObject[], steps) => {
        const writer = parsed.stream('m')
        let streamed = ''
        const builder = new ReplyBuilder({ issuer: 'test', onEvent: (event) => void (streamed += writer.block(event)) })
        const drafts = new Map<number, ReturnType<ReplyBuilder['openCall']>>()
        const unsent = inputs.map((value) => JSON.stringify(value))
        const extend = (nth: number, length: number) => {
          if (!inputs[nth]) return
          const draft = drafts.get(nth) ?? builder.openCall(`c${nth}`, 'look')
          drafts.set(nth, draft)
          const piece = unsent[nth]!.slice(0, length)
          unsent[nth] = unsent[nth]!.slice(length)
          builder.appendArguments(draft, piece)
        }
        for (const [what, piece] of steps) {
          if (typeof what === 'number') extend(what, Number(piece))
          else builder.append(what, String(piece))
        }
        for (const nth of inputs.keys()) extend(nth, Infinity)
        builder.report({ input_tokens: 30, cache_read_tokens: 20, output_tokens: 9, reasoning_tokens: 4 })
        const reply: Reply = {
          stop_reason: builder.finish(),
          content: builder.content,
          usage: builder.usage,
          model_name: 'm',
          response_id: null,
          request_id: null,
        }
        expect(readBack(protocol, streamed + writer.end(reply))).toEqual(gistOf(reply))
        expect(readBack(protocol, JSON.stringify(parsed.reply(reply, 'm')))).toEqual(gistOf(reply))
      },
    )
    await fc.assert(property, { ...RUNS, numRuns: 200 })
  })
})
