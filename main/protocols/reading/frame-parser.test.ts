import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parseBounded } from './bounded-json.ts'
import { FrameParser } from './frame-parser.ts'

const SHAPES = [
  '{"id":12345678901234567890,"choices":[{"index":0,"delta":{"content":@},"finish_reason":null}]}',
  '{"type": "content_block_delta", "index": 0, "delta": {"type": "text_delta", "text": @}}',
  '{"text":@,"text":"the last one counts"}',
  '{"a\\"text":@,"__proto__":{"content":"x"}}',
  '{"text":@',
]
const delta = fc.oneof(
  { arbitrary: fc.string({ unit: 'binary' }).map((text) => JSON.stringify(text)), weight: 8 },
  fc.constantFrom('null', '1', '"', '', '"a","more":"b"', '"a"},"error":{"text":"b"', '"\\x"', '"\n"', ' "a" '),
)
const run = fc.tuple(fc.constantFrom(...SHAPES), fc.array(delta, { minLength: 10, maxLength: 40 }))

test('each frame of a stream reads as it would alone, and later frames do not change it', async () => {
  await fc.assert(
    fc.property(fc.array(run, { maxLength: 3 }), (runs) => {
      const frames = runs.flatMap(([shape, deltas]) => deltas.map((json) => shape.replace('@', () => json)))
      const parser = new FrameParser()
      const payloads = frames.map((frame) => parser.parse(frame))
      expect(JSON.stringify(payloads)).toBe(JSON.stringify(frames.map((frame) => parseBounded(frame))))
    }),
    { seed: 1, numRuns: 300 },
  )
})
