import type { ProtocolId, RecordedRequest, Scripted } from './contract-server/index.ts'

export interface ReadingTraits {
  /** Past it, a prompt is refused unless it is `cut`. */
  window?: number
  /** Gives the tokens that are kept. */
  cut?: (tokens: string[], window: number) => string[]
  /** The output limit counts against the window. */
  reserves_output?: boolean
  refusal?: (sent: number, window: number) => Scripted
  /** Gives the input tokens to report, or null for no usage. */
  bills?: (read: number, sent: number) => number | null
  /** Gives the markers to repeat, of those that were read. */
  recalls?: (markers: string[], read: number) => string[]
  thinks?: boolean
}

const OVERFLOWS: Record<ProtocolId, (sent: number, window: number) => string> = {
  openai_chat_completions: (sent, window) =>
    `This model's maximum context length is ${window} tokens. However, your messages resulted in ${sent} tokens.`,
  openai_responses: () => 'Your input exceeds the context window of this model.',
  anthropic_messages: (sent, window) => `prompt is too long: ${sent} tokens > ${window} maximum`,
  gemini_generate_content: (sent, window) =>
    `The input token count (${sent}) exceeds the maximum number of tokens allowed (${window}).`,
}

const stringsIn = (value: unknown): string[] =>
  typeof value === 'string' ? [value] : Object.values(value ?? {}).flatMap(stringsIn)

/** For the contract server: a model that counts words and signs as tokens, and repeats the markers that reach it. */
export function readingModel(traits: ReadingTraits = {}): (request: RecordedRequest) => Scripted {
  const { window = Infinity, cut, refusal, bills = (read) => read, recalls = (markers) => markers } = traits
  return ({ protocol, body }) => {
    const sent = stringsIn([body.messages, body.input, body.contents]).flatMap((text) => text.match(/\w+|\S/g) ?? [])
    const output = traits.reserves_output ? Number(body.max_output_tokens ?? body.max_tokens ?? 0) : 0
    const isOver = sent.length + output > window
    if (isOver && !cut)
      return (
        refusal?.(sent.length, window) ?? { error: { status: 400, message: OVERFLOWS[protocol](sent.length, window) } }
      )
    const read = isOver && cut ? cut(sent, window) : sent
    const markers = read.filter((token) => /^K\d{7}$/.test(token))
    const input = bills(read.length, sent.length)
    const usage = input === null ? null : { input: Math.round(input), output: 30, reasoning: traits.thinks ? 10 : 0 }
    return { answer: { text: recalls(markers, read.length).join(' ') || '{"ok": true}', usage } }
  }
}
