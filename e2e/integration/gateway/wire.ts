// What a client of each protocol sends, and how it tells a good end from a bad one.
import { PROTOCOL_IDS, type ProtocolId } from '#e2e/support/contract-server/index.ts'
import type { JsonObject } from '#shared/json.ts'

export const CHAT = 'openai_chat_completions'
export const RESPONSES = 'openai_responses'
export const MESSAGES = 'anthropic_messages'
export const GEMINI = 'gemini_generate_content'

/** A client's protocol, then a model's. */
export const PAIRS = PROTOCOL_IDS.flatMap((from) => PROTOCOL_IDS.map((to): [ProtocolId, ProtocolId] => [from, to]))

export interface Question {
  stream?: boolean
  prompt?: string
  /** Laid over the body. */
  fields?: JsonObject
}

export function question(from: ProtocolId, model: string, asked: Question = {}): { path: string; body: JsonObject } {
  const { stream, prompt = 'Hi', fields } = asked
  const messages = [{ role: 'user', content: prompt }]
  const { path, body } = {
    [CHAT]: { path: '/v1/chat/completions', body: { model, stream, messages } },
    [RESPONSES]: { path: '/v1/responses', body: { model, stream, input: messages } },
    [MESSAGES]: { path: '/v1/messages', body: { model, stream, messages, max_tokens: 500 } },
    [GEMINI]: {
      path: `/v1beta/models/${model}:${stream ? 'streamGenerateContent?alt=sse' : 'generateContent'}`,
      body: { contents: [{ role: 'user', parts: [{ text: prompt }] }] },
    },
  }[from]
  return { path, body: { ...body, ...fields } }
}

export const NORMAL_END: Record<ProtocolId, RegExp> = {
  [CHAT]: /"finish_reason":\s*"/,
  [RESPONSES]: /response\.completed/,
  [MESSAGES]: /message_stop/,
  [GEMINI]: /"finishReason":\s*"STOP"/,
}

export const FAILED_END: Record<ProtocolId, RegExp> = {
  [CHAT]: /"error":\s*\{/,
  [RESPONSES]: /event: (response\.failed|error)/,
  [MESSAGES]: /event: error/,
  [GEMINI]: /"error":\s*\{/,
}
