import type { OpenAI } from 'openai'
import { extensionOf, fileKind } from '#shared/file-types.ts'
import type { FileBlock, InputBlock } from '#shared/neutral.ts'
import { filenameOf, isAttachment, nameLines, unsupportedFile, unsupportedUrl, urlOf } from '../sending/files.ts'
import { joinedText } from '../sending/turns.ts'

/** Beyond OpenAI's parts, OpenRouter, vLLM and Qwen take video, and more formats of audio. */
export type UserPart =
  | Exclude<OpenAI.ChatCompletionContentPart, { type: 'input_audio' }>
  | { type: 'input_audio'; input_audio: { data: string; format: string } }
  | { type: 'video_url'; video_url: { url: string } }

/** A plain string unless there is an attachment, since many compatible servers do not accept content parts. */
export function writeUserContent(blocks: InputBlock[]): string | UserPart[] {
  return blocks.some(isAttachment) ? blocks.flatMap(writeParts) : joinedText(blocks)
}

const textPart = (text: string): UserPart => ({ type: 'text', text })

function writeParts(block: InputBlock): UserPart[] {
  if (!isAttachment(block)) return [textPart(joinedText([block]))]
  if (block.type === 'file') return fileParts(block)
  return [{ type: 'image_url', image_url: { url: urlOf(block), detail: block.detail } }]
}

function fileParts(file: FileBlock): UserPart[] {
  const { source } = file
  const kind = fileKind(file)
  const name = nameLines(file).map(textPart)
  if (kind === 'video') return [...name, { type: 'video_url', video_url: { url: urlOf(file) } }]
  if (kind === 'other') throw unsupportedFile(file)
  if ('url' in source) throw unsupportedUrl(file)
  if (kind === 'pdf') return [{ type: 'file', file: { filename: filenameOf(file), file_data: urlOf(file) } }]
  return [...name, { type: 'input_audio', input_audio: { data: source.data, format: audioFormat(source.media_type) } }]
}

function audioFormat(media_type: string): string {
  const subtype = media_type.replace(/^audio\/(x-|vnd\.)?/, '')
  return extensionOf(`audio/${subtype}`) ?? (subtype === 'wave' ? 'wav' : subtype)
}
