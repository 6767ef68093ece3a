import type { Message } from '#shared/neutral.ts'

/** Adds a turn to a history in which neighbours of one role are one turn, and none is empty. */
export function addTurn(messages: Message[], turn: Message): void {
  if (turn.content.length === 0) return
  const last = messages.at(-1)
  if (last?.role !== turn.role) return void messages.push(turn)
  const content: Message['content'][number][] = last.content
  for (const block of turn.content) content.push(block)
}

/** The texts that are not empty, with a blank line between. Unlike `join`, adding strings copies none of them. */
export function paragraphs(texts: readonly string[]): string | undefined {
  return texts.reduce((all, text) => (all && text ? `${all}\n\n${text}` : all || text), '') || undefined
}
