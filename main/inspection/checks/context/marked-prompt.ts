import { setImmediate as yieldToEventLoop } from 'node:timers/promises'
import { randomCode } from '#main/verification/random-code.ts'
import { countTokens, prose } from '../../prose.ts'

/** The question stands at both ends of the prompt, so that it survives a cut of either. */
const QUESTION = 'List every code in this text that is K and seven digits. Write only the codes.'

export interface MarkedPrompt {
  text: string
  /** By our own count. */
  tokens: number
  /** Each with the number of tokens before it. */
  markers: { code: string; at: number }[]
}

/** About `size` tokens of prose, with markers at even distances. It opens with one, so no cache has its start. */
export async function markedPrompt(size: number, marker_count: number): Promise<MarkedPrompt> {
  const lines: string[] = []
  const markers: MarkedPrompt['markers'] = []
  const question_tokens = countTokens(QUESTION)
  let tokens = 0
  for (let nth = 0; nth < marker_count; nth++) {
    const filler = await prose(((size - question_tokens) * nth) / (marker_count - 1) - tokens)
    const code = randomCode()
    const isAtEnd = nth === 0 || nth === marker_count - 1
    markers.push({ code, at: tokens + filler.tokens })
    lines.push(...filler.paragraphs, isAtEnd ? `${code} ${QUESTION}` : code)
    tokens += filler.tokens + 1 + (isAtEnd ? question_tokens : 0)
  }
  const text = lines.join('\n')
  // Joining a long prompt blocks for a while, and so does sending it, so streams get a turn in between.
  await yieldToEventLoop()
  return { text, tokens, markers }
}
