import { isObject, type JsonObject } from '#shared/json.ts'
import type { FileBlock, ImageBlock, ModelRequest } from '#shared/neutral.ts'
import type { MendedOptions } from '../options/common-options.ts'
import { mapChanged, withField } from '../sending/paths.ts'
import type { Note } from '../sending/request-format.ts'

export type Attachment = ImageBlock | FileBlock

/** Returns the text to put in an attachment's place, or undefined to keep it. */
export type ReplaceAttachment = (attachment: Attachment) => string | undefined

/** What it takes to find and replace attachments, in neutral messages or in a protocol's own. */
export interface TurnFormat<Turn> {
  /** `tool` is any turn that holds a tool's result. */
  roleOf(this: void, turn: Turn): 'system' | 'user' | 'assistant' | 'tool'
  partsOf(this: void, turn: Turn): object[]
  /** Visits attachments in order, those inside tool results too. Returns the same turn if none was replaced. */
  replaceAttachments(this: void, turn: Turn, replace: ReplaceAttachment): Turn
}

/**
 * Where things are in one protocol's request body, so that each change to a body is written once for all protocols.
 * A body may be a gateway client's, so nothing here trusts its types, and nothing mutates it.
 */
export interface BodyFormat extends TurnFormat<JsonObject> {
  /** Dotted paths. */
  fields: {
    history: string
    /** Within a turn. */
    parts: string
    system?: string
    limit: string[]
    /** Unset where an effort is not sent by name. */
    effort?: string
    /** Everything that asks the model to think, or not to. */
    thinking: string[]
    tool_schemas: string[]
    json: string[]
  }
  turnsOf(body: JsonObject): JsonObject[]
  partsOf(this: void, turn: JsonObject): JsonObject[]
  /** The turn with one more text at its end. Without a turn, a new one of the user's. */
  withText(turn: JsonObject | undefined, text: string): JsonObject
  /** The ids of the tool calls that a turn makes. */
  callsIn(turn: JsonObject): unknown[]
  /** The id of the call that a turn, or a part of one, answers. */
  resultOf(this: void, item: JsonObject): unknown
  /** The name of the tool that must be called, or true if any must. */
  forcedTool(body: JsonObject): string | boolean
  withFreeToolChoice(body: JsonObject): JsonObject
  withThinkingOff(body: JsonObject): JsonObject
  /** Returns the same body if no signature is refused. */
  withoutReasoning(body: JsonObject, isRefused: (signature: string) => boolean): JsonObject
  /** Returns the same body if it asks for no web search. */
  withoutSearch(body: JsonObject): JsonObject
  jsonOf(body: JsonObject): ModelRequest['json']
  /** Applies the reshaping options that only this protocol has. */
  reshape?(body: JsonObject, options: MendedOptions, note: Note): Reshaped
}

export interface Reshaped {
  body: JsonObject
  /** Undoes the change in a reply, so that it fits what the client asked. */
  restore?: { document(text: string): string; frames(text: string): string }
}

/** Maps the objects in a list field. Returns the same holder if none changed. */
export function mapParts(holder: JsonObject, field: string, change: (part: JsonObject) => JsonObject): JsonObject {
  const parts = holder[field]
  if (!Array.isArray(parts)) return holder
  return withField(
    holder,
    field,
    mapChanged(parts as unknown[], (part) => (isObject(part) ? change(part) : part)),
  )
}

/** `withText` for a protocol whose content is a string or a list of typed parts. */
export function withContentText(turn: JsonObject | undefined, text: string, type: string): JsonObject {
  const { content } = turn ?? {}
  if (Array.isArray(content)) return { role: 'user', ...turn, content: [...(content as unknown[]), { type, text }] }
  return { role: 'user', ...turn, content: typeof content === 'string' ? `${content}\n\n${text}` : text }
}

const DATA_URL = /^data:([^;,]{0,200})[^,]{0,500},/

/** An attachment's source, from a data URL or any other address. */
export function sourceAt(url: string): FileBlock['source'] {
  const [head, media_type = ''] = DATA_URL.exec(url) ?? []
  return head ? { media_type: media_type.toLowerCase(), data: url.slice(head.length) } : { url }
}
