import { randomUUID } from 'node:crypto'
import type { Anthropic } from '@anthropic-ai/sdk'
import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, Reply } from '#shared/neutral.ts'
import type { Failure } from '../serving/adapter.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { STOP_REASONS, writeUsage } from './mappings.ts'
import { writeCitations, writeSearch } from './web-search.ts'

export const SIGNATURE = ownSignature()

/** Anthropic documents `request_too_large`, though its SDK does not declare it. */
type ErrorType = Anthropic.ErrorType | 'request_too_large'

const ERROR_TYPES = new Map<number, ErrorType>([
  [401, 'authentication_error'],
  [402, 'billing_error'],
  [403, 'permission_error'],
  [404, 'not_found_error'],
  [413, 'request_too_large'],
  [429, 'rate_limit_error'],
  [503, 'overloaded_error'],
  [504, 'timeout_error'],
])

export function writeReply(reply: Reply, model: string): JsonObject {
  return {
    ...newMessage(model),
    content: reply.content.flatMap(writeBlock),
    ...writeStop(reply),
    usage: writeTotals(reply),
  }
}

export function newMessage(model: string): Pick<Anthropic.Message, 'id' | 'type' | 'role' | 'model'> {
  return { id: `msg_${randomUUID().replaceAll('-', '')}`, type: 'message', role: 'assistant', model }
}

export function writeStop({
  stop_reason,
  stop_sequence,
}: Reply): Pick<Anthropic.Message, 'stop_reason' | 'stop_sequence'> {
  return { stop_reason: STOP_REASONS[stop_reason], stop_sequence: stop_sequence ?? null }
}

export function writeTotals({ usage, content }: Reply): Partial<Anthropic.Usage> {
  const web_search_requests = content.filter((block) => block.type === 'search' && !block.failed).length
  const searches = web_search_requests > 0 && { server_tool_use: { web_search_requests, web_fetch_requests: 0 } }
  return { ...writeUsage(usage), ...searches }
}

/** Empty blocks are left out, since Anthropic would refuse them in a later request. */
function writeBlock(block: AssistantBlock): Anthropic.ContentBlockParam[] {
  if (block.type === 'tool_call') return [{ type: 'tool_use', id: block.id, name: block.name, input: block.input }]
  if (block.type === 'search') return writeSearch(block)
  if (block.type === 'opaque' || block.text === '') return []
  if (block.type === 'reasoning') return [{ type: 'thinking', thinking: block.text, signature: SIGNATURE }]
  const citations = block.type === 'text' ? block.citations : undefined
  return [{ type: 'text', text: block.text, citations: citations && writeCitations(citations) }]
}

export function writeError({ status, code, message }: Failure): {
  type: 'error'
  error: { type: ErrorType; message: string; code: string }
} {
  return {
    type: 'error',
    error: {
      type: ERROR_TYPES.get(status) ?? (status < 500 ? 'invalid_request_error' : 'api_error'),
      // Claude Code compacts its history only on these words.
      message: code === 'MODEL_CONTEXT_TOO_LONG' ? `prompt is too long: ${message}` : message,
      code,
    },
  }
}
