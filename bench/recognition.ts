import { ReplyBuilder } from '#main/protocols/reading/reply-builder.ts'
import { TextCallRecogniser } from '#main/protocols/reading/text-calls/recogniser.ts'
import { cpuMs, type Row } from './harness/measure.ts'

const MB = 1_000_000
const TOOLS = [{ name: 'weather', parameters: {} }]

/** How each reply starts, and what it then repeats. */
const REPLIES: Record<string, [start: string, unit: string]> = {
  prose: ['', 'The weather is fine. '],
  'unclosed <think>': ['<think>', '</thin'],
  'opening tags': ['', '<tool_call>'],
  brackets: ['', '[[[[{'],
  'unclosed call': ['<tool_call>{"name":"weather","arguments":', '{"a":'],
  'broken calls': ['', `weather({${'a b '.repeat(4000)}})`],
  'repeated calls': ['', 'weather({"a":1})'],
}

async function recognise(text: string): Promise<void> {
  const builder = new ReplyBuilder({ issuer: '', recogniser: new TextCallRecogniser(TOOLS) })
  for (let at = 0; at < text.length; at += 16) builder.append('text', text.slice(at, at + 16))
  builder.finish()
}

export default async function recognition(): Promise<Row[]> {
  const rows: Row[] = []
  for (const [name, [start, unit]] of Object.entries(REPLIES)) {
    const timeOf = (size: number): Promise<number> => cpuMs(1, () => recognise(start + unit.repeat(size / unit.length)))
    const [small, large] = [await timeOf(MB), await timeOf(10 * MB)]
    // Linear work takes ten times as long, and quadratic work a hundred.
    const note = `${small.toFixed(0)} ms for 1 MB`
    rows.push({ work: `Text calls in 10 MB: ${name}`, measured: large, target: 25 * small, unit: 'ms', note })
  }
  return rows
}
