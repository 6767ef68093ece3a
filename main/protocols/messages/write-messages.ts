import type { Anthropic } from '@anthropic-ai/sdk'
import { fileKind } from '#shared/file-types.ts'
import type { FileBlock, ImageBlock, InputBlock, RefusalBlock } from '#shared/neutral.ts'
import { string } from '../reading/loose.ts'
import { documentText, unsupportedFile, unsupportedUrl } from '../sending/files.ts'
import { verbatim } from '../sending/history.ts'
import { typeOfBase64 } from '../sending/image-type.ts'
import type { Turn } from '../sending/turns.ts'

type Block = Anthropic.ContentBlockParam
type Content = Anthropic.TextBlockParam | Anthropic.ImageBlockParam | Anthropic.DocumentBlockParam

const MAX_TITLE_LENGTH = 500

export const CACHE_MARK: Anthropic.CacheControlEphemeral = { type: 'ephemeral' }

export function writeMessages(turns: Turn[], cache: boolean | undefined): Anthropic.MessageParam[] {
  const messages = turns
    .map(({ role, content }) => ({
      role,
      content: (role === 'assistant' ? withCallsLast(content) : content).flatMap(writeBlock),
    }))
    .filter(({ content }) => content.length > 0)
  const last = messages.at(-1)
  if (last?.role === 'assistant') trimPrefill(last.content)
  if (last && cache) markForCache(last.content)
  return messages
}

/**
 * Anthropic reports a missing result if text follows a call, so calls move to the end, but never past a signed block.
 */
function withCallsLast(blocks: Turn['content']): Turn['content'] {
  const firstCall = blocks.findIndex(({ type }) => type === 'tool_call')
  if (firstCall < 0 || blocks.findLastIndex(({ type }) => type === 'text') < firstCall) return blocks
  const fixed = blocks.findLastIndex(({ type }) => type === 'reasoning' || type === 'opaque') + 1
  const rest = blocks.slice(fixed).sort((a, b) => Number(a.type === 'tool_call') - Number(b.type === 'tool_call'))
  return [...blocks.slice(0, fixed), ...rest]
}

/** A reply that the model is to continue may not end in whitespace. */
function trimPrefill(blocks: Block[]): void {
  const last = blocks.at(-1)
  if (last?.type === 'text') last.text = last.text.trimEnd()
}

/** A thinking block cannot have `cache_control`. */
function markForCache(blocks: Block[]): void {
  const last = blocks.findLast((block) => block.type !== 'thinking' && block.type !== 'redacted_thinking')
  if (last) blocks[blocks.lastIndexOf(last)] = { ...last, cache_control: CACHE_MARK }
}

function writeContent(block: InputBlock | RefusalBlock): Content[] {
  if (block.type === 'image') return [{ type: 'image', source: imageSource(block) }]
  return block.type === 'file' ? writeFile(block) : writeText(block.text)
}

function writeText(text: string): Content[] {
  return text.trim() === '' ? [] : [{ type: 'text', text }]
}

function imageSource({ source }: ImageBlock): Anthropic.ImageBlockParam['source'] {
  if ('url' in source) return { type: 'url', url: source.url }
  // OpenAI's clients often label every image a JPEG, and Anthropic checks the label against the bytes.
  // A type that the SDK does not list is left for the endpoint to accept or refuse.
  const media_type = (typeOfBase64(source.data) ?? source.media_type) as Anthropic.Base64ImageSource['media_type']
  return { type: 'base64', media_type, data: source.data }
}

function writeFile(file: FileBlock): Content[] {
  const text = documentText(file)
  if (text !== undefined) return writeText(text)
  const kind = fileKind(file)
  if (kind !== 'pdf') throw kind === 'text' ? unsupportedUrl(file) : unsupportedFile(file)
  const source: Anthropic.DocumentBlockParam['source'] =
    'url' in file.source
      ? { type: 'url', url: file.source.url }
      : { type: 'base64', media_type: 'application/pdf', data: file.source.data }
  return [{ type: 'document', source, title: file.name?.slice(0, MAX_TITLE_LENGTH).toWellFormed() || undefined }]
}

function writeBlock(block: Turn['content'][number]): Block[] {
  switch (block.type) {
    case 'text':
    case 'refusal':
    case 'image':
    case 'file':
      return writeContent(block)
    case 'reasoning': {
      const { redacted, signature } = block.native?.data ?? {}
      return [
        redacted
          ? { type: 'redacted_thinking', data: string(redacted) }
          : { type: 'thinking', thinking: block.text, signature: string(signature) },
      ]
    }
    case 'tool_call':
      return [{ type: 'tool_use', id: block.id, name: block.name, input: block.input }]
    case 'tool_result': {
      const content = block.content.flatMap(writeContent)
      return [{ type: 'tool_result', tool_use_id: block.tool_call_id, content, is_error: block.is_error || undefined }]
    }
    case 'search':
      return []
    case 'opaque':
      return [verbatim(block.native.data)]
  }
}
