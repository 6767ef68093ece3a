// The optional probes. Each asks for something random that only a model with the capability can know.
import { randomInt } from 'node:crypto'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'
import { PDF } from '#shared/file-types.ts'
import { type Message, type Reply, textOf, type UserBlock, userMessage } from '#shared/neutral.ts'
import type { OptionalProbeId } from '#shared/verification.ts'
import type { Probe, ModelUnderTest } from './probes.ts'
import { randomCode } from './random-code.ts'
import { solidPng } from './solid-png.ts'
import { wordPdf } from './word-pdf.ts'

const COLOURS = [
  { rgb: 'ff0000', named: /\bred\b|红/i },
  { rgb: '00b000', named: /\b(green|lime)\b|绿/i },
  { rgb: '0000ff', named: /\bblue\b|蓝/i },
  { rgb: 'ffff00', named: /\byellow\b|黄/i },
  { rgb: '800080', named: /\b(purple|violet|magenta)\b|紫/i },
  { rgb: 'ff8c00', named: /\borange\b|橙|橘/i },
]

/** One guess in six is right, so the model has to name two different colours in turn. */
const IMAGES_SHOWN = 2

export const CODE_TOOL = {
  name: 'get_access_code',
  description: "Returns today's access code.",
  parameters: { type: 'object', properties: {} },
}

function miss({ stop_reason }: Pick<Reply, 'stop_reason'>, reason: ErrorReason): ModelbayError {
  return stop_reason === 'max_tokens'
    ? new ModelbayError('MODEL_OUTPUT_TRUNCATED')
    : new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason })
}

async function namesColours(model: ModelUnderTest): Promise<void> {
  const unused = [...COLOURS]
  for (let shown = 0; shown < IMAGES_SHOWN; shown++) {
    const [colour] = unused.splice(randomInt(unused.length), 1)
    const source = { media_type: 'image/png', data: solidPng(colour?.rgb ?? '').toString('base64') }
    const text = 'What colour fills this image? Answer with one English word.'
    const { reply } = await model.ask({
      messages: [
        {
          role: 'user',
          content: [
            { type: 'image', source },
            { type: 'text', text },
          ],
        },
      ],
    })
    const named = COLOURS.filter((one) => one.named.test(textOf(reply.content)))
    if (named.length !== 1 || named[0] !== colour) throw miss(reply, 'image_not_seen')
  }
}

async function readsPdf(model: ModelUnderTest): Promise<void> {
  const code = randomCode()
  const source = { media_type: PDF, data: wordPdf(`The order number is ${code}`).toString('base64') }
  const content: UserBlock[] = [
    { type: 'file', source, name: 'order.pdf' },
    { type: 'text', text: 'What is the order number in this PDF? Answer with it alone.' },
  ]
  const { reply } = await model.ask({ messages: [{ role: 'user', content }] })
  // A model may leave out the code's leading K.
  if (!textOf(reply.content).includes(code.slice(1))) throw miss(reply, 'pdf_not_read')
}

async function usesToolResult(model: ModelUnderTest): Promise<void> {
  const tools = [CODE_TOOL]
  const question = userMessage(`Call the ${CODE_TOOL.name} tool, then tell me the code that it returns.`)
  const { reply: first } = await model.ask({ messages: [question], tools })
  const calls = first.content.filter((block) => block.type === 'tool_call')
  if (!calls.some(({ name }) => name === CODE_TOOL.name)) throw miss(first, 'tool_not_called')
  const code = randomCode()
  const results: Message = {
    role: 'user',
    content: calls.map(({ id }) => ({
      type: 'tool_result',
      tool_call_id: id,
      content: [{ type: 'text', text: code }],
    })),
  }
  const { reply } = await model.ask({
    messages: [question, { role: 'assistant', content: first.content }, results],
    tools,
  })
  if (!textOf(reply.content).includes(code)) throw miss(reply, 'tool_result_unused')
}

export const OPTIONAL: Record<OptionalProbeId, Probe> = {
  image: { id: 'image', optional: true, tokens: 64, silence_ms: 40_000, run: namesColours },
  pdf: { id: 'pdf', optional: true, tokens: 64, silence_ms: 40_000, run: readsPdf },
  tools: { id: 'tools', optional: true, tokens: 256, silence_ms: 40_000, run: usesToolResult },
}
