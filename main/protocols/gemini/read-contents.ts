import type { JsonObject } from '#shared/json.ts'
import type {
  AssistantBlock,
  InputBlock,
  ModelRequest,
  TextBlock,
  ToolCallBlock,
  ToolResultBlock,
} from '#shared/neutral.ts'
import { string } from '../reading/loose.ts'
import {
  asName,
  asObject,
  asOneOf,
  asString,
  badRequest,
  type DroppedFields,
  optional,
  unknownFields,
  untranslatable,
} from '../serving/fields.ts'
import { type Attachment, inlineAttachment, linkedAttachment } from '../serving/files.ts'
import { noteInSignature } from '../serving/own-signature.ts'
import { Turns } from '../serving/turns.ts'
import { CallMatcher } from './call-matcher.ts'
import { camelCased, eitherSpelling, fieldsOf, listOf } from './spelling.ts'

const ROLES = ['user', 'model', 'function', 'tool', 'system'] as const
const PART_FIELDS = eitherSpelling([
  'text',
  'thought',
  'thoughtSignature',
  'inlineData',
  'fileData',
  'functionCall',
  'functionResponse',
])
/** These may stand in a part of their own, beside the part that they describe. */
const HINTS = eitherSpelling(['videoMetadata', 'mediaResolution', 'partMetadata'])

export function readContents(body: JsonObject, dropped: DroppedFields): Pick<ModelRequest, 'system' | 'messages'> {
  const turns = new Turns(dropped)
  const matcher = new CallMatcher()
  const instructions = listOf(
    fieldsOf(body.systemInstruction, 'systemInstruction').parts ?? [],
    'systemInstruction.parts',
  )
  const given = instructions.flatMap((part) => inputBlocks(part, dropped, true))
  // An attachment starts the first user turn, which would take in any text after it.
  turns.instruct(given.sort((a, b) => Number(a.type !== 'text') - Number(b.type !== 'text')))
  let isModel = false
  for (const content of listOf(body.contents, 'contents')) {
    const parts = listOf(content.parts ?? [], 'contents[].parts')
    const role = asOneOf(string(content.role).toLowerCase() || 'user', 'contents[].role', ROLES)
    if (parts.length === 0) continue
    if (role === 'model' && !isModel) matcher.newTurn()
    isModel = role === 'model'
    for (const part of parts) (isModel ? readModelPart : readUserPart)(part, turns, matcher, dropped)
  }
  const read = turns.finish()
  if (read.messages.length === 0) throw badRequest('contents must hold at least one turn with parts')
  for (const message of read.messages)
    if (message.role === 'assistant') message.content = withTextJoined(message.content)
  return read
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

function readModelPart(sent: JsonObject, turns: Turns, matcher: CallMatcher, dropped: DroppedFields): void {
  const part = camelCased(sent)
  if (part.functionCall) turns.assistant(readCall(part, matcher))
  else if (!part.thought) for (const block of inputBlocks(sent, dropped, false)) turns.assistant(block)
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

function readUserPart(sent: JsonObject, turns: Turns, matcher: CallMatcher, dropped: DroppedFields): void {
  const { functionResponse } = camelCased(sent)
  if (functionResponse) turns.user(readResult(asObject(functionResponse, 'functionResponse'), matcher, dropped))
  else for (const block of inputBlocks(sent, dropped, true)) turns.user(block)
}

function readResult(result: JsonObject, matcher: CallMatcher, dropped: DroppedFields): ToolResultBlock {
  const name = asName(result.name, 'functionResponse.name')
  const response = optional(asObject, result.response, 'functionResponse.response') ?? {}
  // By Google's convention a lone `output` or `error` is the result, and otherwise the whole object is.
  const [key, another] = Object.keys(response)
  const output = another === undefined && (key === 'output' || key === 'error') ? response[key] : response
  const media = listOf(result.parts ?? [], 'functionResponse.parts').flatMap((part) =>
    inputBlocks(part, dropped, false),
  )
  return {
    type: 'tool_result',
    tool_call_id: matcher.result(name, optional(asString, result.id, 'functionResponse.id')),
    content: [...textBlocks(typeof output === 'string' ? output : JSON.stringify(output)), ...media],
    is_error: Boolean(response.error) || undefined,
  }
}

/** An unknown part is dropped, unless it is `essential`: without the user's own, the question would change. */
function inputBlocks(sent: JsonObject, dropped: DroppedFields, essential: boolean): InputBlock[] {
  const part = camelCased(sent)
  const attachment = readMedia(part)
  if (essential && !attachment && typeof part.text !== 'string') {
    const other = part.functionCall ? 'functionCall' : unknownFields(sent, PART_FIELDS).find((name) => !HINTS.has(name))
    if (other) throw untranslatable(`a part with ${other} in a user turn`)
  }
  if (part.functionResponse) dropped.add('parts.functionResponse')
  dropped.unknown(sent, PART_FIELDS, 'parts.')
  return attachment ? [...textBlocks(part.text), attachment] : textBlocks(part.text)
}

function readMedia({ inlineData, fileData }: JsonObject): Attachment | undefined {
  if (!inlineData && !fileData) return undefined
  const { mimeType, displayName, data, fileUri } = fieldsOf(inlineData ?? fileData, 'inlineData or fileData')
  const labels = { media_type: string(mimeType), name: string(displayName) || undefined }
  return inlineData
    ? inlineAttachment(asString(data, 'inlineData.data'), labels)
    : linkedAttachment(asName(fileUri, 'fileData.fileUri'), 'fileData.fileUri', labels)
}
