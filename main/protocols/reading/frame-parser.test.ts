import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseBounded } from './bounded-json.ts'
import { FrameParser } from './frame-parser.ts'

const SHAPES = [
  '{"id":12345678901234567890,"choices":[{"index":0,"delta":{"content":@},"finish_reason":null}]}',
  '{"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": @}}',
  '{"choices":[{"delta":{"tool_calls":[{"index":0,"function":{"arguments":@}}]}}]}',
  '{"delta":{"text":@,"text":"the last one counts"}}',
  '{"delta":{"a\\"text":@,"__proto__":{"content":"x"}}}',
  '{"delta":{"text":@',
]
const delta = fc.oneof(
  { arbitrary: fc.string({ unit: 'binary' }).map((text) => JSON.stringify(text)), weight: 8 },
  fc.constantFrom(
    'null',
    '1',
    '"',
    '',
    '"a","more":"b"',
    '"a"},"error":{"text":"b"',
    '"\\x"',
    '"\n"',
    ' "a" ',
    '"\\"',
    '"\\\\"',
  ),
)
const run = fc.tuple(fc.constantFrom(...SHAPES), fc.array(delta, { minLength: 10, maxLength: 40 }))

test('each frame of a stream reads as it would alone', async () => {
  await fc.assert(
    fc.property(fc.array(run, { maxLength: 3 }), (runs) => {
      const frames = runs.flatMap(([shape, deltas]) => deltas.map((json) => shape.replace('@', () => json)))
      const parser = new FrameParser()
      for (const frame of frames) expect(JSON.stringify(parser.parse(frame))).toBe(JSON.stringify(parseBounded(frame)))
    }),
    { seed: 1, numRuns: 300 },
  )
})

test('a part of a payload that a reader may keep is not overwritten', () => {
  const parser = new FrameParser()
  const texts = Array.from({ length: 20 }, (_, nth) => `text ${nth}`)
  const kept = texts.map((text) => parser.parse(JSON.stringify({ delta: { annotations: [{ text }] } })))
  expect(kept.map(({ delta }) => delta.annotations[0].text)).toEqual(texts)
})
