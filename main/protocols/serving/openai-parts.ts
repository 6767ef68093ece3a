// Reads the content of a message in Chat Completions and Responses. Clients mix up the two protocols' names for parts,
// and compatible vendors have added their own, so one reader knows them all.
import { PDF, typeOfName, typeOfUrl } from '#shared/file-types.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { InputBlock } from '#shared/neutral.ts'
import { object, string } from '../reading/loose.ts'
import {
  asName,
  asObjects,
  asOneOf,
  asString,
  badRequest,
  type DroppedFields,
  nameOf,
  optional,
  untranslatable,
} from './fields.ts'
import { type Attachment, readAttachment, storedFile } from './files.ts'

const TEXT_FIELDS = new Set(['type', 'text', 'refusal', 'encrypted_content'])
const ATTACHMENT_FIELDS = new Set([
  'type',
  'image_url',
  'detail',
  'file',
  'filename',
  'file_data',
  'file_url',
  'document_url',
  'document_name',
  'input_audio',
  'audio_url',
  'input_video',
  'video_url',
])
const DETAILS = ['auto', 'low', 'high', 'original'] as const
const CIPHERTEXT_START = 'gAAAA'

/** Names for a list of parts: in errors, and as the prefix of what is dropped. */
export interface PartsPath {
  at: string
  prefix: string
}

/**
 * A part of an unknown type is dropped, unless it is `essential`. Without a part of the user's own words, the model
 * would answer another question.
 */
export function readContent(
  content: unknown,
  path: PartsPath,
  dropped: DroppedFields,
  essential: boolean,
): InputBlock[] {
  if (typeof content === 'string') return [{ type: 'text', text: content }]
  if (!Array.isArray(content)) throw badRequest(`${path.at} must be a string or a list of parts`)
  const blocks: InputBlock[] = []
  for (const part of asObjects(content, path.at)) {
    const text = readText(part)
    const block = text === undefined ? readMedia(part, dropped) : ({ type: 'text', text } as const)
    if (block) {
      dropped.unknown(part, block.type === 'text' ? TEXT_FIELDS : ATTACHMENT_FIELDS, path.prefix)
      blocks.push(block)
    } else if (essential) throw untranslatable(`A part of type ${nameOf(part.type)}`)
    else dropped.add(path.prefix + nameOf(part.type))
  }
  return blocks
}

function readText(part: JsonObject): string | undefined {
  switch (part.type) {
    case 'text':
    case 'input_text':
    case 'output_text':
      return asString(part.text, "A part's text")
    case 'refusal':
      return asString(part.refusal, "A part's refusal")
    case 'encrypted_content': {
      // Codex uses this type for messages between agents. It is really encrypted only if an OpenAI model wrote it.
      const text = asString(part.encrypted_content, "A part's encrypted_content")
      if (text.startsWith(CIPHERTEXT_START)) throw untranslatable('A message that OpenAI encrypted')
      return text
    }
    default:
      return undefined
  }
}

function readMedia(part: JsonObject, dropped: DroppedFields): Attachment | undefined {
  switch (part.type) {
    case 'image_url':
    case 'input_image':
    case 'computer_screenshot':
      return readImage(part)
    case 'file':
    case 'input_file':
      if (part.detail && part.detail !== 'auto') dropped.add('file.detail')
      return readFile(isObject(part.file) ? part.file : part)
    case 'document_url':
      return readAttachment(addressIn(part.document_url, 'document_url'), 'document_url', {
        name: string(part.document_name) || undefined,
      })
    case 'input_audio':
    case 'audio_url':
      return readRecording(part[part.type], part.type, 'audio', 'audio/mpeg')
    case 'input_video':
    case 'video_url':
      return readRecording(part.video_url ?? part.input_video, part.type, 'video', 'video/mp4')
    default:
      return undefined
  }
}

/** The address or the bytes, given either directly or in an object. */
function addressIn(holder: unknown, at: string): string {
  return asName(isObject(holder) ? (holder.url ?? holder.data) : holder, at)
}

function readImage(part: JsonObject): Attachment {
  if (part.file_id && !part.image_url) throw storedFile('file_id')
  const address = addressIn(part.image_url, 'image_url')
  // LiteLLM's users put PDFs here too.
  const usual_type = /^https?:/i.test(address) && typeOfUrl(address) === PDF ? PDF : 'image/jpeg'
  const block = readAttachment(address, 'image_url', { usual_type })
  const detail = object(part.image_url).detail ?? part.detail
  const level = optional((value, at) => asOneOf(value, at, DETAILS), detail, "An image's detail")
  if (level && block.type === 'image') block.detail = level === 'original' ? 'high' : level
  return block
}

function readFile({ file_data, file_url, file_id, filename, format }: JsonObject): Attachment {
  // LiteLLM takes a URL as `file_id`, with its type as `format`.
  const address = file_data || file_url || (/^https?:/i.test(string(file_id)) ? file_id : undefined)
  if (!address && file_id) throw storedFile('file_id')
  return readAttachment(asName(address, 'file_data'), file_url ? 'file_url' : 'file_data', {
    name: optional(asString, filename, 'filename') || undefined,
    media_type: string(format).includes('/') ? string(format) : undefined,
  })
}

function readRecording(holder: unknown, at: string, kind: 'audio' | 'video', usual_type: string): Attachment {
  const address = addressIn(holder, at)
  const format = string(object(holder).format)
  const shown = format ? typeOfName(`.${format}`) : /^https?:/i.test(address) ? typeOfUrl(address) : undefined
  const media_type = shown?.startsWith(kind) ? shown : format && `${kind}/${format.replace(/^.*\//, '')}`
  return readAttachment(address, at, { media_type, usual_type })
}
