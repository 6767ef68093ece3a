import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { BlockList } from './block-list.ts'
import { StopSequences } from './stop-sequences.ts'

function read(sequences, pieces) {
  const events = []
  const stops = new StopSequences(sequences, (event) => events.push(event))
  const blocks = new BlockList('', (event) => stops.take(event))
  for (const [type, piece] of pieces) blocks.appendProse(type, piece)
  blocks.endProse()
  return { stops, events }
}

/** What a model that stops by itself would have written. */
function generated(text, sequences) {
  for (let end = 1; end <= text.length; end++) {
    const [longest] = sequences.filter((one) => text.slice(0, end).endsWith(one)).sort((a, b) => b.length - a.length)
    if (longest) return { text: text.slice(0, end - longest.length), found: longest }
  }
  return { text, found: undefined }
}

test('any split of a text stops where the model would have', async () => {
  const word = (maxLength) => fc.string({ unit: fc.constantFrom('a', 'b', '\n', '😀'), minLength: 1, maxLength })
  const texts = fc.array(word(4), { minLength: 1 })
  const property = fc.property(texts, fc.array(word(5), { minLength: 1, maxLength: 3 }), (pieces, sequences) => {
    const { text, found } = generated(pieces.join(''), sequences)
    const { stops, events } = read(
      sequences,
      pieces.map((piece) => ['text', piece]),
    )
    const deltas = events.flatMap(({ delta }) => delta ?? [])
    expect([deltas.join(''), stops.found, stops.content]).toEqual([text, found, [{ type: 'text', text }]])
    expect(deltas.every((delta) => delta !== '' && delta.isWellFormed())).toBe(true)
    expect(events.at(-1)).toEqual({ type: 'block_end', index: 0, block: { type: 'text', text } })
  })
  await fc.assert(property, { seed: 15, numRuns: 500 })
})

test('reasoning is not searched, and nothing follows the sequence', () => {
  const { stops } = read(
    ['END'],
    [
      ['reasoning', 'Say END'],
      ['text', 'One END two'],
      ['refusal', 'No'],
    ],
  )
  expect(stops.content.map(({ text }) => text)).toEqual(['Say END', 'One '])
})

test('too many sequences are refused', () => {
  expect(() => new StopSequences(Array(65).fill('a'))).toThrow(
    expect.objectContaining({ code: 'MODEL_INVALID_REQUEST' }),
  )
})
