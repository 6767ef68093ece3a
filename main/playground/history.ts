import { continuedVersion } from '#shared/answers.ts'
import { fileKind } from '#shared/file-types.ts'
import { type Message, textOf, type ToolResultBlock, type UserBlock } from '#shared/neutral.ts'
import type { Answer, StoredTurn } from '#shared/playground.ts'

const NO_RESULT = 'This call was stopped before it gave a result.'

/**
 * What one column's model is sent for the last turn. Every protocol accepts it, however the earlier answers ended.
 * `names` are those that it answers under: its own and, for a route, its members'.
 */
export function historyFor(turns: readonly StoredTurn[], column: number, ...names: string[]): Message[] {
  const history: Message[] = []
  for (const turn of turns) {
    const content: UserBlock[] = [...turn.images, ...turn.files]
    if (turn.text.trim()) content.push({ type: 'text', text: turn.text })
    // Many chat templates refuse two user turns in a row, so one that got no answer joins the next.
    const last = history.at(-1)
    if (last?.role === 'user' && last.content[0]?.type !== 'tool_result') {
      content.unshift(...last.content)
      history.pop()
    }
    const answer = turn === turns.at(-1) ? undefined : ownAnswer(turn, column, names)
    const refused = answer && names.includes(answer.model_name) ? answer.error?.params.kind : undefined
    history.push({ role: 'user', content: content.map((block) => unlessRefused(block, refused)) })
    if (answer) history.push(...messagesOf(continuedVersion(answer)))
  }
  return history
}

/** Replaces an attachment of the refused kind with a note. Otherwise the model would refuse every later message too. */
function unlessRefused(block: UserBlock, refused_kind: unknown): UserBlock {
  if (block.type !== 'image' && block.type !== 'file') return block
  const kind = block.type === 'file' ? fileKind(block) : 'image'
  if (kind !== refused_kind) return block
  return { type: 'text', text: `[An attachment (${kind}) was left out, because this model cannot take it.]` }
}

/** Closing a column shifts the others, so the model's name counts before the position. */
function ownAnswer({ answers }: StoredTurn, column: number, names: string[]): Answer | undefined {
  const inColumn = answers[column]
  return [inColumn, ...answers].find((answer) => answer && names.includes(answer.model_name)) ?? inColumn ?? answers[0]
}

function messagesOf({ messages, arriving }: Answer): Message[] {
  const kept = [...messages]
  const last = messages.at(-1)
  const unanswered = last?.role === 'assistant' ? last.content.filter((block) => block.type === 'tool_call') : []
  if (unanswered.length > 0) kept.push({ role: 'user', content: unanswered.map(({ id }) => missingResult(id)) })
  // Only the text of an interrupted turn is kept: its reasoning may be unsigned, and its calls never ran.
  const text = textOf(arriving)
  if (text.trim()) kept.push({ role: 'assistant', content: [{ type: 'text', text }] })
  return kept
}

function missingResult(tool_call_id: string): ToolResultBlock {
  return { type: 'tool_result', tool_call_id, content: [{ type: 'text', text: NO_RESULT }], is_error: true }
}
