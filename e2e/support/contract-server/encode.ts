// The server's bytes without the server, for property tests and benchmarks.
import { STATUS_CODES } from 'node:http'
import type { JsonObject } from '#shared/json.ts'
import { type Answer, complete } from './answer.ts'
import { chatCompletions } from './chat-completions.ts'
import { gemini } from './gemini.ts'
import { messages } from './messages.ts'
import { responses } from './responses.ts'
import type { VendorError } from './vendor.ts'

export const VENDORS = {
  openai_chat_completions: chatCompletions,
  openai_responses: responses,
  anthropic_messages: messages,
  gemini_generate_content: gemini,
}

export type ProtocolId = keyof typeof VENDORS
export const PROTOCOL_IDS = Object.keys(VENDORS) as ProtocolId[]

export function encodeBody(protocol: ProtocolId, answer: Answer, request?: JsonObject): string {
  return JSON.stringify(VENDORS[protocol].whole(complete(answer), request))
}

/** One string for each server-sent event. */
export function encodeFrames(protocol: ProtocolId, answer: Answer, request?: JsonObject): string[] {
  return VENDORS[protocol].frames(complete(answer), request)
}

export function encodeError(protocol: ProtocolId, error: VendorError): string {
  const message = error.message ?? STATUS_CODES[error.status] ?? 'Failed'
  return JSON.stringify(VENDORS[protocol].error({ ...error, message }))
}
