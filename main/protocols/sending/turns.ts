import { ModelbayError } from '#shared/errors.ts'
import type { AssistantBlock, ImageBlock, Message, UserBlock } from '#shared/neutral.ts'

export interface Turn {
  role: Message['role']
  content: (UserBlock | AssistantBlock)[]
}

/**
 * The history for a protocol whose roles must alternate, starting with the user. Neighbours of one role merge, empty
 * text goes, and tool results come first in their turn. Nothing is invented.
 */
export function alternatingTurns(messages: Message[]): Turn[] {
  const turns: Turn[] = []
  for (const { role, content } of messages as Turn[]) {
    const blocks = content.filter((block) => block.type !== 'text' || block.text.trim() !== '' || block.native)
    const last = turns.at(-1)
    if (blocks.length === 0 || (!last && role === 'assistant')) continue
    if (last?.role === role) last.content.push(...blocks)
    else turns.push({ role, content: blocks })
  }
  if (turns.length === 0) throw new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'no_messages' })
  for (const turn of turns)
    turn.content.sort((a, b) => Number(b.type === 'tool_result') - Number(a.type === 'tool_result'))
  return turns
}

export function imageUrl({ source }: ImageBlock): string {
  return 'url' in source ? source.url : `data:${source.media_type};base64,${source.data}`
}

/** The image's bytes, for a protocol that takes no URL. Drivers never download. */
export function inlineImage({ source }: ImageBlock): { media_type: string; data: string } {
  if ('url' in source) throw new ModelbayError('MODEL_IMAGE_REMOTE_UNSUPPORTED')
  return source
}

/** The text of some blocks, as paragraphs. */
export function joinedText(blocks: readonly (UserBlock | AssistantBlock)[]): string {
  return blocks.flatMap((block) => (block.type === 'text' || block.type === 'refusal' ? [block.text] : [])).join('\n\n')
}
