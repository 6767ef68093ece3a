import type { JsonObject } from '#shared/json.ts'
import type {
  AssistantBlock,
  ImageBlock,
  Message,
  TextBlock,
  ToolCallBlock,
  ToolResultBlock,
  UserBlock,
} from '#shared/neutral.ts'
import { string } from '../reading/loose.ts'
import { addTurn, paragraphs } from '../sending/turns.ts'
import {
  asName,
  asObject,
  asOneOf,
  asString,
  badRequest,
  type DroppedFields,
  optional,
  unknownFields,
} from '../serving/fields.ts'
import { noteInSignature } from '../serving/own-signature.ts'
import { CallMatcher } from './call-matcher.ts'
import { camelCased, eitherSpelling, fieldsOf, listOf } from './spelling.ts'

const ROLES = ['user', 'model', 'function', 'tool', 'system'] as const
const PLAIN_FIELDS = eitherSpelling(['text', 'thought', 'thoughtSignature'])
const TEXT_TYPE = /^(text\/|application\/json\b)/
const PUBLIC_URL = /^https?:\/\/(?!generativelanguage\.googleapis\.com\/)/

export function readSystem(instruction: unknown): string | undefined {
  const parts = listOf(fieldsOf(instruction, 'systemInstruction').parts ?? [], 'systemInstruction.parts')
  return paragraphs(parts.map(({ text }) => asString(text, 'systemInstruction.parts[].text')))
}

export function readContents(contents: unknown, dropped: DroppedFields): Message[] {
  const messages: Message[] = []
  const matcher = new CallMatcher()
  for (const content of listOf(contents, 'contents')) {
    const parts = listOf(content.parts ?? [], 'contents[].parts')
    if (asOneOf(content.role || 'user', 'contents[].role', ROLES) === 'model') {
      if (messages.at(-1)?.role !== 'assistant') matcher.newTurn()
      addTurn(messages, { role: 'assistant', content: parts.flatMap((part) => modelBlocks(part, matcher, dropped)) })
    } else addTurn(messages, { role: 'user', content: parts.flatMap((part) => userBlocks(part, matcher)) })
  }
  if (messages.length === 0) throw badRequest('contents must hold at least one turn with parts')
  for (const message of messages) if (message.role === 'assistant') message.content = withTextJoined(message.content)
  return messages
}

/** Clients store a streamed reply as one part for each chunk. */
function withTextJoined(blocks: AssistantBlock[]): AssistantBlock[] {
  const joined: AssistantBlock[] = []
  for (const block of blocks) {
    const last = joined.at(-1)
    if (block.type === 'text' && last?.type === 'text') last.text += block.text
    else joined.push(block)
  }
  return joined
}

function textBlocks(text: unknown): TextBlock[] {
  const read = optional(asString, text, 'parts[].text')
  return read ? [{ type: 'text', text: read }] : []
}

function modelBlocks(sent: JsonObject, matcher: CallMatcher, dropped: DroppedFields): AssistantBlock[] {
  const part = camelCased(sent)
  if (part.functionCall) return [readCall(part, matcher)]
  if (part.inlineData || part.fileData) throw badRequest('media in a model turn cannot go to another protocol')
  dropped.unknown(sent, PLAIN_FIELDS, 'parts.')
  return part.thought ? [] : textBlocks(part.text)
}

function readCall(part: JsonObject, matcher: CallMatcher): ToolCallBlock {
  const call = asObject(part.functionCall, 'functionCall')
  const name = asName(call.name, 'functionCall.name')
  const id = matcher.call(
    name,
    noteInSignature(string(part.thoughtSignature)),
    optional(asString, call.id, 'functionCall.id'),
  )
  return { type: 'tool_call', id, name, input: optional(asObject, call.args, 'functionCall.args') ?? {} }
}

function userBlocks(part: JsonObject, matcher: CallMatcher): UserBlock[] {
  const { functionResponse } = camelCased(part)
  return functionResponse ? [readResult(asObject(functionResponse, 'functionResponse'), matcher)] : inputBlocks(part)
}

function readResult(result: JsonObject, matcher: CallMatcher): ToolResultBlock {
  const name = asName(result.name, 'functionResponse.name')
  const response = optional(asObject, result.response, 'functionResponse.response') ?? {}
  // By Google's convention a lone `output` or `error` is the result, and otherwise the whole object is.
  const [key, another] = Object.keys(response)
  const output = another === undefined && (key === 'output' || key === 'error') ? response[key] : response
  const media = listOf(result.parts ?? [], 'functionResponse.parts').flatMap(inputBlocks)
  return {
    type: 'tool_result',
    tool_call_id: matcher.result(name, optional(asString, result.id, 'functionResponse.id')),
    content: [...textBlocks(typeof output === 'string' ? output : JSON.stringify(output)), ...media],
    is_error: Boolean(response.error) || undefined,
  }
}

/** Reads user content. Anything unsupported is refused, since dropping it would change the question. */
function inputBlocks(sent: JsonObject): (TextBlock | ImageBlock)[] {
  const part = camelCased(sent)
  if (part.inlineData) return readInline(fieldsOf(part.inlineData, 'inlineData'))
  if (part.fileData) return [readFile(fieldsOf(part.fileData, 'fileData'))]
  const [other] = typeof part.text === 'string' ? [] : unknownFields(sent, PLAIN_FIELDS)
  if (other) throw badRequest(`a part with ${other} in a user turn cannot go to another protocol`)
  return textBlocks(part.text)
}

function readInline(inline: JsonObject): (TextBlock | ImageBlock)[] {
  const media_type = asName(inline.mimeType, 'inlineData.mimeType')
  const data = asString(inline.data, 'inlineData.data')
  if (TEXT_TYPE.test(media_type)) return textBlocks(Buffer.from(data, 'base64').toString())
  if (!media_type.startsWith('image/')) throw badRequest('audio, video and PDFs cannot go to another protocol')
  // Google's Python SDK writes URL-safe Base64, which other vendors refuse.
  const isUrlSafe = data.includes('-') || data.includes('_')
  return [
    { type: 'image', source: { media_type, data: isUrlSafe ? Buffer.from(data, 'base64').toString('base64') : data } },
  ]
}

function readFile({ mimeType, fileUri }: JsonObject): ImageBlock {
  const url = asName(fileUri, 'fileData.fileUri')
  if (string(mimeType).startsWith('image/') && PUBLIC_URL.test(url)) return { type: 'image', source: { url } }
  throw badRequest('fileData cannot go to another protocol, unless it is an image at a public URL')
}
