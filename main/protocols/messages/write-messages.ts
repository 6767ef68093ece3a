import type { JsonObject } from '#shared/json.ts'
import { typeOfBase64 } from '../sending/image-type.ts'
import { string } from '../reading/loose.ts'
import { inlineImage, type Turn } from '../sending/turns.ts'
import { isThinking } from './mappings.ts'

export const CACHE_MARK = { type: 'ephemeral' }

export function writeMessages(turns: Turn[], cache: boolean | undefined): JsonObject[] {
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

/** Anthropic takes a call that has text after it for one without a result. Nothing may move past signed blocks. */
function withCallsLast(blocks: Turn['content']): Turn['content'] {
  const firstCall = blocks.findIndex(({ type }) => type === 'tool_call')
  if (firstCall < 0 || blocks.findLastIndex(({ type }) => type === 'text') < firstCall) return blocks
  const fixed = blocks.findLastIndex(({ type }) => type === 'reasoning' || type === 'opaque') + 1
  const rest = blocks.slice(fixed).sort((a, b) => Number(a.type === 'tool_call') - Number(b.type === 'tool_call'))
  return [...blocks.slice(0, fixed), ...rest]
}

/** A reply that the model is to continue may not end in whitespace. */
function trimPrefill(blocks: JsonObject[]): void {
  const last = blocks.at(-1)
  if (last?.type === 'text') last.text = string(last.text).trimEnd()
}

/** Thinking cannot bear a mark. */
function markForCache(blocks: JsonObject[]): void {
  const last = blocks.findLastIndex((block) => !isThinking(block))
  if (last >= 0) blocks[last] = { ...blocks[last], cache_control: CACHE_MARK }
}

function writeBlock(block: Turn['content'][number]): JsonObject[] {
  switch (block.type) {
    case 'text':
    case 'refusal':
      return block.text.trim() === '' ? [] : [{ type: 'text', text: block.text }]
    case 'image': {
      // OpenAI's clients often label every picture a JPEG, and Anthropic holds the label to the bytes.
      const { media_type, data } = inlineImage(block)
      return [{ type: 'image', source: { type: 'base64', media_type: typeOfBase64(data) ?? media_type, data } }]
    }
    case 'reasoning': {
      const { redacted, signature = '' } = block.native?.data ?? {}
      return [
        redacted
          ? { type: 'redacted_thinking', data: redacted }
          : { type: 'thinking', thinking: block.text, signature },
      ]
    }
    case 'tool_call':
      return [{ type: 'tool_use', id: block.id, name: block.name, input: block.input }]
    case 'tool_result': {
      const content = block.content.flatMap(writeBlock)
      return [{ type: 'tool_result', tool_use_id: block.tool_call_id, content, is_error: block.is_error || undefined }]
    }
    case 'opaque':
      return [block.native.data]
  }
}
