import * as fc from 'fast-check'
import { describe, expect, test } from 'vitest'
import { textOf } from '#shared/neutral.ts'
import { type Ending, ReplyBuilder } from '../reply-builder.ts'
import { TextCallRecogniser } from './recogniser.ts'

const TOOLS = [{ name: 'weather', parameters: { properties: { city: { type: 'string' }, days: { type: 'integer' } } } }]
const INPUT = { city: 'Köln', days: 2 }
const ARGUMENTS = JSON.stringify(INPUT)
const CALL = `{"name": "weather", "arguments": ${ARGUMENTS}}`
const FORMS = [
  ...['tool_call', 'tools', 'function_call', 'invoke'].map((tag) => `<${tag}>\n${CALL}\n</${tag}>`),
  '<function_calls><invoke name="weather"><parameter name="city">Köln</parameter> <parameter name="days">2</parameter></invoke></function_calls>',
  `<invoke name="weather">${ARGUMENTS}</invoke>`,
  `\`\`\`json\n${CALL}\n\`\`\``,
  CALL,
  `[${CALL}, ${CALL}]`,
  `weather(${ARGUMENTS})`,
  JSON.stringify({ tool_calls: [{ type: 'function', function: { name: 'weather', arguments: ARGUMENTS } }] }),
  "<tool_call>{name: 'weather', arguments: {city: 'Köln', days: 2,}</tool_call>",
]

function read(pieces: Iterable<string>, ending: Ending = 'stop') {
  const builder = new ReplyBuilder({ issuer: 'issuer', recogniser: new TextCallRecogniser(TOOLS) })
  for (const piece of pieces) builder.append('text', piece)
  builder.endProse()
  builder.ending = ending
  const stop_reason = builder.finish()
  const inputs = builder.content.flatMap((block) => (block.type === 'tool_call' ? [block.input] : []))
  return { text: textOf(builder.content), inputs, stop_reason }
}

describe.each(FORMS)('%s', (form) => {
  test('is one call and no text, whole or letter by letter', () => {
    const text = `Looking. ${form}\n${form} Done.`
    for (const pieces of [[text], text]) {
      expect(read(pieces)).toEqual({ text: 'Looking.  Done.', inputs: [INPUT], stop_reason: 'tool_use' })
    }
  })

  test('is text where its tool was not declared', () => {
    const text = form.replaceAll('weather', 'weatherman')
    expect(read(text)).toEqual({ text, inputs: [], stop_reason: 'stop' })
  })

  test('is not repaired where the limit cut it', () => {
    expect(() => read(form.slice(0, form.indexOf('öln')), 'max_tokens')).toThrow(
      expect.objectContaining({ code: 'MODEL_OUTPUT_TRUNCATED' }),
    )
  })
})

test.each([
  '{"name": "weather", "description": "A definition", "parameters": {}}',
  '<tool_call>{"name": "weather", "arguments": </tool_call>',
  '<tool_call>{"name": "weather", "arguments": {',
  'weather({',
  `myweather(${ARGUMENTS})`,
])('%s stays text', (text) => expect(read(text)).toMatchObject({ text, inputs: [] }))

test('a closing tag inside an argument is part of it', () => {
  const input = { city: '}</tool_call>' }
  expect(read(`<tool_call>${JSON.stringify({ name: 'weather', input })}</tool_call>`).inputs).toEqual([input])
})

test('only the first 15 calls count', () => {
  const inputs = Array.from({ length: 20 }, (_, days) => ({ days }))
  const reply = read(inputs.map((input) => `weather(${JSON.stringify(input)})`))
  expect(reply).toMatchObject({ text: '', inputs: inputs.slice(0, 15) })
})

test.each(['The weather is fine.', 'Use <tool_call> tags.', '```json\n{"name": "Ada', 'a < b [1'])(
  '%s is let through at once',
  (text) => expect(new TextCallRecogniser(TOOLS).feed(text)).toBe(text),
)

test('any split gives the same reply', async () => {
  const scraps = [...FORMS, ...'{}[]()<>"\'`, \nw'.split(''), '<think>', '</think>', '<tool_call>', '```', 'weather']
  const scrap = fc.tuple(fc.constantFrom(...scraps), fc.option(fc.nat(60), { nil: undefined, freq: 2 }))
  const sameReply = fc.property(fc.array(scrap), fc.integer({ min: 1, max: 9 }), (parts, size) => {
    const text = parts.map(([part, length]) => part.slice(0, length)).join('')
    expect(read(text.match(new RegExp(`.{1,${size}}`, 'gs')) ?? [])).toEqual(read([text]))
  })
  await fc.assert(sameReply, { seed: 1, numRuns: 2000 })
})
