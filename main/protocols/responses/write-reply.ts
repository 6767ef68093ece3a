import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, Reply, ToolCallBlock } from '#shared/neutral.ts'
import type { ProseType } from '../reading/block-list.ts'
import type { Failure } from '../serving/adapter.ts'
import { errorCode, ownId, unixTime, wireStopReason } from '../serving/openai-replies.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { ENDINGS, writeUsage } from './mappings.ts'
import { customInput, type FlatTools } from './flat-tools.ts'

export type Item = JsonObject & { id: string; type: string }

const SIGNATURE = ownSignature()

export function startedResponse(model: string): JsonObject {
  return {
    id: ownId('resp_'),
    object: 'response',
    created_at: unixTime(),
    model,
    status: 'in_progress',
    error: null,
    incomplete_details: null,
    store: false,
    output: [],
    usage: null,
  }
}

export function finishedResponse(started: JsonObject, output: Item[], reply: Reply): JsonObject & { status: string } {
  const reason = wireStopReason(ENDINGS, reply)
  return {
    ...started,
    status: reason ? 'incomplete' : 'completed',
    incomplete_details: reason ? { reason } : null,
    output,
    usage: writeUsage(reply.usage),
  }
}

export function failedResponse(started: JsonObject, output: Item[], failure: Failure): JsonObject {
  return { ...started, status: 'failed', error: { code: errorCode(failure), message: failure.message }, output }
}

export function prosePart(type: ProseType, text: string): JsonObject {
  if (type === 'text') return { type: 'output_text', text, annotations: [] }
  return type === 'refusal' ? { type, refusal: text } : { type: 'summary_text', text }
}

export function startedProse(type: ProseType): Item {
  return type === 'reasoning'
    ? { id: ownId('rs_'), type, summary: [] }
    : { id: ownId('msg_'), type: 'message', status: 'in_progress', role: 'assistant', content: [] }
}

export function finishedProse(started: Item, part: JsonObject): Item {
  return started.type === 'reasoning'
    ? { ...started, summary: [part], encrypted_content: SIGNATURE }
    : { ...started, status: 'completed', content: [part] }
}

export function startedCall(call: ToolCallBlock, flatTools: FlatTools): Item {
  const { name, namespace, kind } = flatTools.origin(call.name)
  if (kind === 'search')
    return {
      id: ownId('tsc_'),
      type: 'tool_search_call',
      status: 'in_progress',
      call_id: call.id,
      execution: 'client',
      arguments: {},
    }
  const fields = { status: 'in_progress', call_id: call.id, name, namespace }
  return kind === 'custom'
    ? { id: ownId('ctc_'), type: 'custom_tool_call', ...fields, input: '' }
    : { id: ownId('fc_'), type: 'function_call', ...fields, arguments: '' }
}

/** `streamed` is a function's arguments as the client has had them in pieces. */
export function finishedCall(started: Item, input: JsonObject, streamed?: string): Item {
  const ended = { ...started, status: 'completed' }
  if (started.type === 'custom_tool_call') return { ...ended, input: customInput(input) }
  return { ...ended, arguments: started.type === 'tool_search_call' ? input : (streamed ?? JSON.stringify(input)) }
}

export function writeReply(reply: Reply, model: string, flatTools: FlatTools): JsonObject {
  const output = reply.content.flatMap((block) => itemFor(block, flatTools) ?? [])
  return finishedResponse(startedResponse(model), output, reply)
}

function itemFor(block: AssistantBlock, flatTools: FlatTools): Item | undefined {
  if (block.type === 'tool_call') return finishedCall(startedCall(block, flatTools), block.input)
  if (block.type === 'opaque' || block.text === '') return undefined
  return finishedProse(startedProse(block.type), prosePart(block.type, block.text))
}
