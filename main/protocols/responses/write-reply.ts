import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, Citation, Reply, ToolCallBlock } from '#shared/neutral.ts'
import type { ProseType } from '../reading/block-list.ts'
import type { Failure } from '../serving/adapter.ts'
import { writeCitations } from '../serving/openai-citations.ts'
import { errorCode, openaiStopReason, ownId, unixTime } from '../serving/openai-replies.ts'
import { ownSignature } from '../serving/own-signature.ts'
import { customInput, type FlatTools } from './flat-tools.ts'
import { INCOMPLETE_DETAILS, writeUsage } from './mappings.ts'
import { writeSearch } from './web-search.ts'

export type Item = JsonObject & { id: string; type: string }

/** OpenAI's servers send `store`, a null `usage` and a custom call's `status`, which its SDK does not declare. */
type StartedResponse = Partial<Omit<OpenAI.Responses.Response, 'usage'>> & { store: boolean; usage: null }
type OutputItem = OpenAI.Responses.ResponseOutputItem & { status?: string }
type OutputPart =
  | OpenAI.Responses.ResponseOutputMessage['content'][number]
  | OpenAI.Responses.ResponseReasoningItem.Summary

export interface Prose {
  type: ProseType
  text: string
  citations?: Citation[]
}

const SIGNATURE = ownSignature()

/** `echoed` holds the fields that a response repeats from its request, such as `store`. */
export function startedResponse(model: string, echoed: JsonObject = {}): JsonObject {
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
    ...echoed,
  } satisfies StartedResponse
}

export function finishedResponse(started: JsonObject, output: Item[], reply: Reply): JsonObject & { status: string } {
  const incomplete_details = INCOMPLETE_DETAILS[openaiStopReason(reply)] ?? null
  return {
    ...started,
    status: incomplete_details ? 'incomplete' : 'completed',
    incomplete_details,
    output,
    usage: writeUsage(reply.usage),
  }
}

export function failedResponse(started: JsonObject, output: Item[], failure: Failure): JsonObject {
  return { ...started, status: 'failed', error: { code: errorCode(failure), message: failure.message }, output }
}

export function prosePart({ type, text, citations = [] }: Prose): OutputPart {
  if (type !== 'text') return type === 'refusal' ? { type, refusal: text } : { type: 'summary_text', text }
  const annotations = writeCitations(citations, text).map((cited) => ({ type: 'url_citation' as const, ...cited }))
  return { type: 'output_text', text, annotations }
}

export function startedProse(type: ProseType): Item {
  return type === 'reasoning'
    ? ({ id: ownId('rs_'), type, summary: [] } satisfies OutputItem)
    : ({
        id: ownId('msg_'),
        type: 'message',
        status: 'in_progress',
        role: 'assistant',
        content: [],
      } satisfies OutputItem)
}

export function finishedProse(started: Item, part: OutputPart): Item {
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
    } satisfies OutputItem
  const fields = { status: 'in_progress', call_id: call.id, name, namespace } as const
  return kind === 'custom'
    ? ({ id: ownId('ctc_'), type: 'custom_tool_call', ...fields, input: '' } satisfies OutputItem)
    : ({ id: ownId('fc_'), type: 'function_call', ...fields, arguments: '' } satisfies OutputItem)
}

/** `streamed` is the argument text that has already been streamed to the client. */
export function finishedCall(started: Item, input: JsonObject, streamed?: string): Item {
  const ended = { ...started, status: 'completed' }
  if (started.type === 'custom_tool_call') return { ...ended, input: customInput(input) }
  return { ...ended, arguments: started.type === 'tool_search_call' ? input : (streamed ?? JSON.stringify(input)) }
}

export function writeReply(reply: Reply, model: string, flatTools: FlatTools, echoed?: JsonObject): JsonObject {
  const output = reply.content.flatMap((block) => itemFor(block, flatTools) ?? [])
  return finishedResponse(startedResponse(model, echoed), output, reply)
}

function itemFor(block: AssistantBlock, flatTools: FlatTools): Item | undefined {
  if (block.type === 'tool_call') return finishedCall(startedCall(block, flatTools), block.input)
  if (block.type === 'search') return writeSearch(block)
  if (block.type === 'opaque' || block.text === '') return undefined
  return finishedProse(startedProse(block.type), prosePart(block))
}
