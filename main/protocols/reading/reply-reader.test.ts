import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { encodeBody, encodeFrames, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { ModelbayError } from '#shared/errors.ts'
import { foldEvent } from '#shared/fold.ts'
import { textOf } from '#shared/neutral.ts'
import { identifyProtocol, protocolOf } from '../table.ts'
import { UpstreamFailure } from './document.ts'
import { ReplyBuilder } from './reply-builder.ts'
import { ReplyReader } from './reply-reader.ts'

const SEEDED = { seed: 20_270_102, numRuns: 60 }

const piece = fc.string({ unit: 'grapheme', minLength: 1, maxLength: 6 })
const visible = fc.array(piece, { maxLength: 4 }).map((pieces) => ['A', ...pieces])
const input = fc.dictionary(fc.stringMatching(/^[a-z]{1,4}$/), fc.oneof(piece, fc.nat()), {
  maxKeys: 3,
  noNullPrototype: true,
})
const answers = fc.record({
  text: visible,
  reasoning: fc.option(visible, { nil: undefined }),
  tool_calls: fc
    .array(input, { maxLength: 3 })
    .map((inputs) => inputs.map((value, n) => ({ id: `call_${n}`, name: `tool_${n % 2}`, input: value }))),
})

function read(id, pieces) {
  const folded = []
  const builder = new ReplyBuilder({ issuer: 'issuer', onEvent: (event) => foldEvent(folded, event) })
  const reader = new ReplyReader(protocolOf(id).reply, builder, identifyProtocol)
  for (const text of pieces) reader.feed(text)
  reader.end(false)
  const stop_reason = builder.finish()
  expect(folded).toEqual(builder.content)
  // Gemini's calls have no ids, so ours are random.
  const content = builder.content.map((block) =>
    block.type === 'tool_call' && !/^call_\d$/.test(block.id) ? { ...block, id: 'ours' } : block,
  )
  return { content, stop_reason, usage: builder.usage, response_id: builder.response_id }
}

function splitAt(text, places) {
  const cuts = [0, ...places.map((place) => place % (text.length + 1)).sort((a, b) => a - b), text.length]
  return cuts.slice(1).map((end, n) => text.slice(cuts[n], end))
}

describe.each(PROTOCOL_IDS)('%s', (id) => {
  test('a folded stream is the plain reply, and says what the model said', async () => {
    await fc.assert(
      fc.property(answers, (answer) => {
        const reply = read(id, encodeFrames(id, answer))
        expect(reply).toEqual(read(id, [encodeBody(id, answer)]))
        expect(textOf(reply.content)).toBe(answer.text.join(''))
        expect(textOf(reply.content, 'reasoning')).toBe(answer.reasoning?.join('') ?? '')
        expect(reply.content.filter(({ type }) => type === 'tool_call').map((call) => call.input)).toEqual(
          answer.tool_calls.map((call) => call.input),
        )
      }),
      SEEDED,
    )
  })

  test('any split and any framing give the same reply', async () => {
    const framings = [
      (frame) => frame.replaceAll('\n', '\r\n'),
      (frame) => frame.replaceAll(/^(data|event): /gm, '$1:'),
      (frame) => frame.replace(/^event:.*\n/, ''),
      (frame) => `: wait\n\ndata: : keep-alive\n\ndata:\n\n${frame}`,
    ]
    await fc.assert(
      fc.property(
        answers,
        fc.constantFrom(...framings),
        fc.array(fc.nat(), { maxLength: 40 }),
        (answer, reframe, places) => {
          const frames = encodeFrames(id, answer)
          const text = frames.map(reframe).join('').trimEnd()
          expect(read(id, splitAt(text, places))).toEqual(read(id, frames))
        },
      ),
      SEEDED,
    )
  })

  test('a stream cut anywhere before its stop reason is whole is an error', () => {
    const frames = encodeFrames(id, {
      text: 'Hi 世界',
      reasoning: 'plan',
      tool_calls: [{ id: 'call_0', name: 'tool', input: { a: 1 } }],
    })
    const ending = frames.findIndex((frame) =>
      /"(finish_reason|stop_reason|finishReason)":"|response\.completed/.test(frame),
    )
    const text = frames
      .slice(0, ending + 1)
      .join('')
      .trimEnd()
    for (let length = 0; length < text.length; length++) {
      expect(() => read(id, [text.slice(0, length)]), `cut at ${length}`).toThrow(
        expect.objectContaining({ code: 'MODEL_STREAM_INTERRUPTED' }),
      )
    }
    expect(read(id, [text]).stop_reason).toBe('tool_use')
  })

  test('a reply with any value replaced gives a reply or a typed error', async () => {
    await fc.assert(
      fc.property(answers, fc.boolean(), fc.nat(), fc.jsonValue({ maxDepth: 2 }), (answer, stream, nth, junk) => {
        const texts = stream ? encodeFrames(id, answer) : [encodeBody(id, answer)]
        const total = texts.join('').split('":').length
        let seen = 0
        const mutate = (json) => JSON.stringify(JSON.parse(json), (_, value) => (seen++ === nth % total ? junk : value))
        try {
          const { content } = read(
            id,
            texts.map((text) => text.replace(/\{.*\}/s, mutate)),
          )
          for (const block of content) expect(typeof (block.text ?? block.name ?? '')).toBe('string')
        } catch (error) {
          if (!(error instanceof ModelbayError || error instanceof UpstreamFailure)) throw error
        }
      }),
      { ...SEEDED, numRuns: 600 },
    )
  })

  test.each(PROTOCOL_IDS.filter((other) => other !== id))('a reply in %s is named as such', (other) => {
    const classified = expect.objectContaining({
      code: 'MODEL_INVALID_RESPONSE',
      details: { reason: 'other_protocol', params: { protocol: protocolOf(other).label } },
    })
    expect(() => read(id, encodeFrames(other, { text: 'Hi' }))).toThrow(expect.objectContaining({ classified }))
    expect(() => read(id, [encodeBody(other, { text: 'Hi' })])).toThrow(expect.objectContaining({ classified }))
  })
})

test.each(PROTOCOL_IDS)('a long run of deltas is read whole and in order, in %s', async (id) => {
  const long = fc.array(piece, { minLength: 20, maxLength: 40 }).map((pieces) => ['A', ...pieces])
  await fc.assert(
    fc.property(long, long, (reasoning, text) => {
      const textsIn = (pieces) => read(id, pieces).content.flatMap((block) => block.text ?? [])
      expect(textsIn(encodeFrames(id, { reasoning, text }, {}))).toEqual([reasoning.join(''), text.join('')])
    }),
    SEEDED,
  )
})
