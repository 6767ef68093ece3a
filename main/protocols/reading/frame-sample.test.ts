import { expect, test } from 'vitest'
import { FrameSample } from './frame-sample.ts'

test.each([1, 63, 64, 1000, 50_000])('the output of %d frames is known to within a twentieth', (frames) => {
  const sample = new FrameSample()
  const frame = 'event: x\ndata: {"id": "abc", "delta": {"type": "text_delta", "text": "潮汐", "signature": "xyz"}}\n\n'
  for (let added = 0; added < frames; added++) sample.add(frame)
  expect(sample.outputBytes() / (frames * 6)).toBeCloseTo(1, 1)
})
