import { ModelbayError } from '#shared/errors.ts'
import type { AssistantBlock, Message, ToolResultBlock, UserBlock } from '#shared/neutral.ts'
import { documentText, isAttachment } from './files.ts'
import type { WriteContext } from './request-format.ts'

/**
 * A user turn to put before a history that starts with the assistant. Dropping that turn instead could lose context.
 */
const OPENING = '(The conversation begins.)'

export interface Turn {
  role: Message['role']
  content: (UserBlock | AssistantBlock)[]
}

/**
 * The history for a protocol whose roles must alternate, starting with the user. Consecutive turns of one role are
 * merged, empty text is removed, and tool results move to the front of their turn.
 */
export function alternatingTurns({ request, note }: WriteContext<object>): Turn[] {
  const turns: Turn[] = []
  for (const { role, content } of request.messages as Turn[]) {
    const blocks = content.filter(isNotEmpty)
    if (role === 'user' && blocks.some(hasDetail)) note?.('dropped', 'image.detail')
    const last = turns.at(-1)
    if (last?.role === role) last.content.push(...blocks)
    else if (blocks.length > 0) turns.push({ role, content: blocks })
  }
  if (!turns.some(({ role }) => role === 'user'))
    throw new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'no_messages' })
  if (turns[0]?.role === 'assistant') {
    turns.unshift({ role: 'user', content: [{ type: 'text', text: OPENING }] })
    note?.('rewritten', 'leading_assistant_turn')
  }
  for (const turn of turns)
    turn.content.sort((a, b) => Number(b.type === 'tool_result') - Number(a.type === 'tool_result'))
  return turns
}

/** Only OpenAI's protocols have a level of detail for each image. */
function hasDetail(block: Turn['content'][number]): boolean {
  if (block.type === 'tool_result') return block.content.some(hasDetail)
  return block.type === 'image' && (block.detail ?? 'auto') !== 'auto'
}

function isNotEmpty(block: Turn['content'][number]): boolean {
  return block.type !== 'text' || block.text.trim() !== '' || block.native !== undefined
}

/** The text of some blocks and their text documents, as paragraphs. */
export function joinedText(blocks: readonly (UserBlock | AssistantBlock)[]): string {
  return blocks.flatMap((block) => plainText(block) ?? []).join('\n\n')
}

/** A result's text, for a protocol in which its attachments follow it. Left empty, it would read as no result. */
export function resultText({ content }: ToolResultBlock): string {
  return joinedText(content) || (content.some(isAttachment) ? '(The result is attached below.)' : '')
}

function plainText(block: UserBlock | AssistantBlock): string | undefined {
  if (block.type === 'file') return documentText(block)
  return block.type === 'text' || block.type === 'refusal' ? block.text : undefined
}

/** Joins the non-empty texts with blank lines. It uses `+`, which unlike `join` does not copy long strings. */
export function paragraphs(texts: readonly string[]): string | undefined {
  return texts.reduce((all, text) => (all && text ? `${all}\n\n${text}` : all || text), '') || undefined
}
