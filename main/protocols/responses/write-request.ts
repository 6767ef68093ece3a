import type { OpenAI } from 'openai'
import { fileKind } from '#shared/file-types.ts'
import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, InputBlock, Message, ToolResultBlock } from '#shared/neutral.ts'
import { object, objects } from '../reading/loose.ts'
import { parallelToolCalls } from '../sending/body.ts'
import { filenameOf, isAttachment, unsupportedFile, urlOf } from '../sending/files.ts'
import { verbatim } from '../sending/history.ts'
import { tokenLimit } from '../sending/reasoning-budget.ts'
import { noteUnsupported, type WriteContext } from '../sending/request-format.ts'
import { withObjectSchema } from '../sending/tool-schema.ts'
import { joinedText } from '../sending/turns.ts'
import { systemWithSearchRules } from '../sending/web-search.ts'
import type { ResponsesOptions } from './options.ts'
import { SEARCH_SOURCES, writeSearchTool } from './web-search.ts'

/** OpenAI refuses a lower limit. */
export const MIN_OUTPUT_TOKENS = 16

/** Nothing is stored at the endpoint, so an assistant message goes back without an id or a status. */
type InputItem = OpenAI.Responses.ResponseInputItem | Omit<OpenAI.Responses.ResponseOutputMessage, 'id' | 'status'>
type ResponsesRequest = Omit<OpenAI.Responses.ResponseCreateParams, 'input'> & { input: InputItem[] }

export function writeRequest(context: WriteContext): JsonObject {
  const { request, model, stream } = context
  const { tools, tool_choice, web_search, json, reasoning_effort: effort } = request
  noteUnsupported(context, ['top_k', 'stop'])
  const limit = tokenLimit(context)
  if (limit !== undefined && limit < MIN_OUTPUT_TOKENS) context.note?.('rewritten', 'max_output_tokens')
  const reasons = effort !== undefined && effort !== 'none'
  // With `store: false`, reasoning can be sent back on the next turn only in encrypted form.
  const include: OpenAI.Responses.ResponseIncludable[] = reasons ? ['reasoning.encrypted_content'] : []
  if (web_search) include.push(SEARCH_SOURCES)
  const functions = tools?.map((tool) => ({
    type: 'function' as const,
    ...withObjectSchema(tool),
    strict: tool.strict ?? false,
  }))
  return {
    model,
    instructions: systemWithSearchRules(context, ['required', 'blocked_domains', 'max_uses']),
    input: request.messages.flatMap(writeItems),
    max_output_tokens: limit === undefined ? undefined : Math.max(limit, MIN_OUTPUT_TOKENS),
    temperature: request.temperature,
    top_p: request.top_p,
    reasoning: effort && { effort, summary: reasons ? 'auto' : undefined },
    include: include.length > 0 ? include : undefined,
    text: json && {
      format: json.schema
        ? { type: 'json_schema', name: 'reply', schema: json.schema, strict: false }
        : { type: 'json_object' },
    },
    tools: web_search ? [...(functions ?? []), writeSearchTool(web_search)] : functions,
    tool_choice: typeof tool_choice === 'object' ? { type: 'function', name: tool_choice.name } : tool_choice,
    parallel_tool_calls: tools && request.parallel_tool_calls,
    store: false,
    stream: stream || undefined,
  } satisfies ResponsesRequest
}

/** The model's hosted tools are added to the body's tools, unless it already has one of their type. */
export function applyQuirks(body: JsonObject, options: ResponsesOptions): JsonObject {
  const tools = objects(body.tools)
  const hosted = options.hosted_tools?.filter(({ type }) => !tools.some((tool) => tool.type === type))
  return {
    ...body,
    tools: hosted?.length ? [...tools, ...hosted] : body.tools,
    parallel_tool_calls: parallelToolCalls(body, options),
  }
}

function writeItems(message: Message): InputItem[] {
  if (message.role === 'assistant') return message.content.flatMap(assistantItem)
  const results = message.content.filter((block) => block.type === 'tool_result').map(resultItem)
  const content = message.content.filter((block) => block.type !== 'tool_result').map(inputPart)
  return content.length > 0 ? [...results, { type: 'message', role: 'user', content }] : results
}

function inputPart(block: InputBlock): OpenAI.Responses.ResponseInputContent {
  if (!isAttachment(block)) return { type: 'input_text', text: joinedText([block]) }
  if (block.type === 'image') return { type: 'input_image', image_url: urlOf(block), detail: block.detail ?? 'auto' }
  const kind = fileKind(block)
  if (kind === 'audio' || kind === 'video') throw unsupportedFile(block)
  // OpenAI refuses a name beside a URL.
  if ('url' in block.source) return { type: 'input_file', file_url: block.source.url }
  return { type: 'input_file', filename: filenameOf(block), file_data: urlOf(block) }
}

function resultItem({ tool_call_id, content, is_error }: ToolResultBlock): InputItem {
  const output = content.some(isAttachment)
    ? [...(is_error ? [inputPart({ type: 'text', text: 'Error:' })] : []), ...content.map(inputPart)]
    : `${is_error ? 'Error: ' : ''}${joinedText(content)}`
  return { type: 'function_call_output', call_id: tool_call_id, output }
}

function assistantItem(block: AssistantBlock): InputItem[] {
  if (block.type === 'search') return []
  if (block.type === 'opaque') return [verbatim(block.native.data)]
  if (block.type === 'tool_call') {
    return [{ type: 'function_call', call_id: block.id, name: block.name, arguments: JSON.stringify(block.input) }]
  }
  if (block.type === 'reasoning') {
    // With only an id, the endpoint would look for a stored item and fail.
    const item = object(block.native?.data.item)
    return item.encrypted_content || (Array.isArray(item.content) && item.content.length > 0) ? [verbatim(item)] : []
  }
  if (block.text === '') return []
  const { phase } = verbatim<Pick<OpenAI.Responses.ResponseOutputMessage, 'phase'>>(block.native?.data ?? {})
  return [
    {
      type: 'message',
      role: 'assistant',
      content: [{ type: 'output_text', text: block.text, annotations: [] }],
      phase,
    },
  ]
}
