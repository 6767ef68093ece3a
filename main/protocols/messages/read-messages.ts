import { PDF } from '#shared/file-types.ts'
import type { JsonObject } from '#shared/json.ts'
import type { InputBlock, ModelRequest, TextBlock, ToolResultBlock } from '#shared/neutral.ts'
import { string } from '../reading/loose.ts'
import { paragraphs } from '../sending/turns.ts'
import {
  asBoolean,
  asName,
  asObject,
  asObjects,
  asOneOf,
  asString,
  badRequest,
  type DroppedFields,
  nameOf,
  optional,
  untranslatable,
} from '../serving/fields.ts'
import { type Attachment, type FileLabels, inlineAttachment, linkedAttachment, storedFile } from '../serving/files.ts'
import { Turns } from '../serving/turns.ts'
import { isThinking } from './mappings.ts'

const MESSAGE_FIELDS = new Set(['role', 'content'])
const ROLES = ['user', 'assistant', 'system'] as const
/** Claude Code changes this line with each request, which would defeat every prefix cache. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/

function readSystem(system: unknown, dropped: DroppedFields): string | undefined {
  const blocks = blocksOf(system ?? [], 'system', dropped)
  const [first = '', ...rest] = blocks.map(({ text }) => asString(text, 'system[].text'))
  const billing = BILLING_LINE.exec(first)?.[0] ?? ''
  if (billing) dropped.add('x-anthropic-billing-header')
  return paragraphs([first.slice(billing.length), ...rest])
}

export function readMessages(body: JsonObject, dropped: DroppedFields): Pick<ModelRequest, 'system' | 'messages'> {
  const turns = new Turns(dropped)
  const system = readSystem(body.system, dropped)
  for (const message of asObjects(body.messages, 'messages')) {
    dropped.unknown(message, MESSAGE_FIELDS, 'messages.')
    const role = asOneOf(message.role, 'messages[].role', ROLES)
    for (const block of blocksOf(message.content, 'messages[].content', dropped)) {
      if (role === 'assistant') readAssistantBlock(block, turns, dropped)
      else if (block.type === 'tool_result') turns.user(readResult(block, dropped))
      else for (const read of inputBlocks(block, dropped, role === 'user')) turns.user(read)
    }
  }
  const { messages } = turns.finish()
  if (messages.length === 0) throw badRequest('messages must hold at least one turn with content')
  return { system, messages }
}

function blocksOf(content: unknown, at: string, dropped: DroppedFields): JsonObject[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  const blocks = asObjects(content, at)
  for (const { cache_control, citations } of blocks) {
    if (cache_control) dropped.add('cache_control')
    if (citations) dropped.add('citations')
  }
  return blocks
}

function textBlocks(text: string): TextBlock[] {
  return text === '' ? [] : [{ type: 'text', text }]
}

function readAssistantBlock(block: JsonObject, turns: Turns, dropped: DroppedFields): void {
  if (isThinking(block)) return
  if (block.type === 'compaction') return readCompaction(block, turns, dropped)
  if (block.type !== 'tool_use') {
    for (const read of inputBlocks(block, dropped, false)) turns.assistant(read)
    return
  }
  turns.assistant({
    type: 'tool_call',
    id: asName(block.id, 'tool_use.id'),
    name: asName(block.name, 'tool_use.name'),
    input: asObject(block.input, 'tool_use.input'),
  })
}

/** Anthropic reads the summary in place of everything before it. A compaction that failed has none. */
function readCompaction({ content, encrypted_content }: JsonObject, turns: Turns, dropped: DroppedFields): void {
  dropped.add('content.compaction')
  if (content) turns.replaceWith(`A summary of the conversation so far:\n\n${asString(content, 'compaction.content')}`)
  else if (encrypted_content)
    throw badRequest(
      'an encrypted compaction block stands for earlier turns, and cannot be translated to the protocol of this model',
    )
}

function readResult(block: JsonObject, dropped: DroppedFields): ToolResultBlock {
  return {
    type: 'tool_result',
    tool_call_id: asName(block.tool_use_id, 'tool_result.tool_use_id'),
    content: inputBlocksIn(block.content ?? [], 'tool_result.content', dropped),
    is_error: optional(asBoolean, block.is_error, 'tool_result.is_error') || undefined,
  }
}

function inputBlocksIn(content: unknown, at: string, dropped: DroppedFields): InputBlock[] {
  return blocksOf(content, at, dropped).flatMap((block) => inputBlocks(block, dropped, false))
}

/** An unknown block is dropped, unless it is `essential`: without the user's own, the question would change. */
function inputBlocks(block: JsonObject, dropped: DroppedFields, essential: boolean): InputBlock[] {
  switch (block.type) {
    case 'text':
      return textBlocks(asString(block.text, 'content[].text'))
    case 'image':
      return [readSource(asObject(block.source, 'image.source'), { usual_type: 'image/jpeg' })]
    case 'document':
      return readDocument(block, dropped)
    case 'search_result':
      return [...heading(block.title, block.source), ...inputBlocksIn(block.content, 'search_result.content', dropped)]
    case 'tool_reference':
      return textBlocks(asName(block.tool_name, 'tool_reference.tool_name'))
    case 'container_upload':
      throw storedFile('container_upload')
    default:
      if (essential) throw untranslatable(`a block of type ${nameOf(block.type)} in a user turn`)
      dropped.add(`content.${nameOf(asName(block.type, 'content[].type'))}`)
      return []
  }
}

function heading(...lines: unknown[]): TextBlock[] {
  return textBlocks(paragraphs(lines.map(string)) ?? '')
}

function readDocument({ source: value, title, context }: JsonObject, dropped: DroppedFields): InputBlock[] {
  const source = asObject(value, 'document.source')
  if (source.type === 'text') return [...heading(title, context), ...textBlocks(asString(source.data, 'source.data'))]
  if (source.type === 'content')
    return [...heading(title, context), ...inputBlocksIn(source.content, 'source.content', dropped)]
  return [...heading(context), readSource(source, { name: string(title) || undefined, usual_type: PDF })]
}

function readSource(source: JsonObject, labels: FileLabels): Attachment {
  const type = asOneOf(source.type, 'source.type', ['base64', 'url', 'file'])
  if (type === 'file') throw storedFile('source.file_id')
  if (type === 'url') return linkedAttachment(asName(source.url, 'source.url'), 'source.url', labels)
  const media_type = asName(source.media_type, 'source.media_type')
  return inlineAttachment(asName(source.data, 'source.data'), { ...labels, media_type })
}
