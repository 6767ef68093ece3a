// The conversation in a request, as Chat Completions and Responses both tell it.
import { isObject, type JsonObject } from '#shared/json.ts'
import type { AssistantBlock, ImageBlock, Message, TextBlock, UserBlock } from '#shared/neutral.ts'
import { parseBounded } from '../reading/bounded-json.ts'
import { badRequest } from './bad-request.ts'
import { addTurn, paragraphs } from './history.ts'
import { asName, asOneOf, asString, optional } from './shape.ts'

export type Content = (TextBlock | ImageBlock)[]

/** Gathers messages or items into turns. Neighbours of one role are one turn. */
export class Turns {
  system: string | undefined
  readonly messages: Message[] = []

  /** Instructions are the system prompt until the conversation begins, and the user's words after that. */
  instruct(content: Content): void {
    for (const block of content) {
      if (block.type === 'image' || this.messages.length > 0) this.user(block)
      else this.system = paragraphs([this.system ?? '', block.text])
    }
  }

  user(block: UserBlock): void {
    addTurn(this.messages, { role: 'user', content: [block] })
  }

  assistant(block: AssistantBlock | ImageBlock): void {
    if (block.type === 'image') throw badRequest("An image in an assistant's turn cannot be carried to this model")
    if (block.type === 'text' && block.text === '') return
    addTurn(this.messages, { role: 'assistant', content: [block] })
  }

  result(tool_call_id: string, content: Content): void {
    const said = content.filter((block) => block.type === 'image' || block.text !== '')
    this.user({ type: 'tool_result', tool_call_id, content: said })
  }
}

const DATA_URL = /^data:(image\/[\w.+-]{1,64})(?:;[\w-]{1,32}=[\w.-]{1,128}){0,4};base64,/i
const DETAILS = ['auto', 'low', 'high', 'original'] as const

export function readImage(address: unknown, detail: unknown): ImageBlock {
  const image: ImageBlock = { type: 'image', source: imageSource(asName(address, 'image_url')) }
  const level = optional((value, at) => asOneOf(value, at, DETAILS), detail, "An image's detail")
  if (level) image.detail = level === 'original' ? 'high' : level
  return image
}

function imageSource(url: string): ImageBlock['source'] {
  const [head, media_type] = DATA_URL.exec(url) ?? []
  if (head && media_type) return { media_type: media_type.toLowerCase(), data: url.slice(head.length) }
  if (/^https?:\/\//i.test(url)) return { url }
  throw badRequest('image_url must be an http(s) URL, or a data URL of an image in Base64')
}

/** Arguments that an earlier model got wrong are kept as text, since a refusal would end the conversation for good. */
export function readArguments(value: unknown, at: string): JsonObject {
  const text = optional(asString, value, at) ?? ''
  if (text.trim() === '') return {}
  try {
    const input = parseBounded(text)
    return isObject(input) ? input : { arguments: text }
  } catch {
    throw badRequest(`${at} is nested too deeply`)
  }
}
