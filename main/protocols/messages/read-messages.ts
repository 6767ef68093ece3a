import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, ImageBlock, Message, TextBlock, UserBlock } from '#shared/neutral.ts'
import { string } from '../reading/loose.ts'
import { addTurn, paragraphs } from '../sending/turns.ts'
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
} from '../serving/fields.ts'
import { isThinking } from './mappings.ts'

const ROLES = ['user', 'assistant', 'system'] as const
/** Claude Code changes this line with each request, which would defeat every prefix cache. */
const BILLING_LINE = /^x-anthropic-billing-header:.*\n*/

export function readSystem(system: unknown, dropped: DroppedFields): string | undefined {
  const blocks = blocksOf(system ?? [], 'system', dropped)
  const [first = '', ...rest] = blocks.map(({ text }) => asString(text, 'system[].text'))
  const billing = BILLING_LINE.exec(first)?.[0] ?? ''
  if (billing) dropped.add('x-anthropic-billing-header')
  return paragraphs([first.slice(billing.length), ...rest])
}

export function readMessages(value: unknown, dropped: DroppedFields): Message[] {
  const messages: Message[] = []
  for (const message of asObjects(value, 'messages')) {
    const role = asOneOf(message.role, 'messages[].role', ROLES)
    const blocks = blocksOf(message.content, 'messages[].content', dropped)
    if (role === 'assistant')
      addTurn(messages, { role, content: blocks.flatMap((block) => assistantBlocks(block, dropped)) })
    else if (role === 'user')
      addTurn(messages, { role, content: blocks.flatMap((block) => userBlocks(block, dropped)) })
    else addTurn(messages, { role: 'user', content: blocks.flatMap((block) => textOrDropped(block, dropped)) })
  }
  if (messages.length === 0) throw badRequest('messages must hold at least one turn with content')
  return messages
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

function textOrDropped(block: JsonObject, dropped: DroppedFields): TextBlock[] {
  if (block.type === 'text') return textBlocks(asString(block.text, 'content[].text'))
  dropped.add(`content.${nameOf(asName(block.type, 'content[].type'))}`)
  return []
}

function assistantBlocks(block: JsonObject, dropped: DroppedFields): AssistantBlock[] {
  if (isThinking(block)) return []
  if (block.type === 'compaction' && (block.content || block.encrypted_content))
    throw badRequest('a compaction block stands for earlier turns, and cannot go to another protocol')
  if (block.type !== 'tool_use') return textOrDropped(block, dropped)
  const id = asName(block.id, 'tool_use.id')
  return [
    {
      type: 'tool_call',
      id,
      name: asName(block.name, 'tool_use.name'),
      input: asObject(block.input, 'tool_use.input'),
    },
  ]
}

function userBlocks(block: JsonObject, dropped: DroppedFields): UserBlock[] {
  if (block.type !== 'tool_result') return inputBlocks(block, dropped)
  return [
    {
      type: 'tool_result',
      tool_call_id: asName(block.tool_use_id, 'tool_result.tool_use_id'),
      content: inputBlocksIn(block.content ?? [], 'tool_result.content', dropped),
      is_error: optional(asBoolean, block.is_error, 'tool_result.is_error') || undefined,
    },
  ]
}

function inputBlocksIn(content: unknown, at: string, dropped: DroppedFields): (TextBlock | ImageBlock)[] {
  return blocksOf(content, at, dropped).flatMap((block) => inputBlocks(block, dropped))
}

/** Reads user content. Anything unsupported is refused, since dropping it would change the question. */
function inputBlocks(block: JsonObject, dropped: DroppedFields): (TextBlock | ImageBlock)[] {
  switch (block.type) {
    case 'text':
      return textOrDropped(block, dropped)
    case 'image':
      return [readImage(asObject(block.source, 'image.source'))]
    case 'document':
      return [
        ...heading(block.title, block.context),
        ...readDocument(asObject(block.source, 'document.source'), dropped),
      ]
    case 'search_result':
      return [...heading(block.title, block.source), ...inputBlocksIn(block.content, 'search_result.content', dropped)]
    case 'tool_reference':
      return textBlocks(asName(block.tool_name, 'tool_reference.tool_name'))
    default:
      throw badRequest(`a block of type ${nameOf(block.type)} in a user turn cannot go to another protocol`)
  }
}

function heading(...lines: unknown[]): TextBlock[] {
  return textBlocks(paragraphs(lines.map(string)) ?? '')
}

function readImage(source: JsonObject): ImageBlock {
  if (asOneOf(source.type, 'image.source.type', ['base64', 'url']) === 'url')
    return { type: 'image', source: { url: asName(source.url, 'image.source.url') } }
  const media_type = asName(source.media_type, 'image.source.media_type')
  return { type: 'image', source: { media_type, data: asName(source.data, 'image.source.data') } }
}

function readDocument(source: JsonObject, dropped: DroppedFields): (TextBlock | ImageBlock)[] {
  if (source.type === 'text') return textBlocks(asString(source.data, 'document.source.data'))
  if (source.type === 'content') return inputBlocksIn(source.content, 'document.source.content', dropped)
  throw badRequest('a PDF or a stored document cannot go to another protocol; send its text')
}
