import type { Client } from '#main/client/client.ts'
import { timeoutSignal } from '#main/events/clock.ts'
import { textOf, userMessage } from '#shared/neutral.ts'
import type { Answer, StoredConversation, StoredTurn } from '#shared/playground.ts'

const TITLE_LENGTH = 60
const EXCERPT_LENGTH = 1000
const TITLE_MS = 60_000
const WRAPPING = /^[\s#*_`"'“‘「《]+|(?<![\s*_`"'”’」》.。])[\s*_`"'”’」》.。]+$/g

export const TITLE_TASK =
  'Write a title of at most six words for this conversation, in its language. Reply with the title alone.'

/** The beginning of `text`, on one line. */
function firstWords(text: string): string {
  const line = clip(text.trim(), EXCERPT_LENGTH)
    .replaceAll(/[\s\p{Cc}]+/gu, ' ')
    .trim()
  const letters = Array.from(new Intl.Segmenter().segment(line), ({ segment }) => segment)
  return letters.length > TITLE_LENGTH
    ? `${letters
        .slice(0, TITLE_LENGTH - 1)
        .join('')
        .trimEnd()}…`
    : line
}

/** Asks the model that gave `answer`, so that no other endpoint sees the conversation. Blank if it gives no title. */
export async function askForTitle(
  client: Client,
  { workspace, question, answer }: { workspace: string; question: string; answer: Answer },
  signal: AbortSignal,
): Promise<string> {
  const said = textOf(answer.messages.findLast((message) => message.role === 'assistant')?.content ?? [])
  const task = `${TITLE_TASK}\n\nUser: ${clip(question, EXCERPT_LENGTH)}\n\nAssistant: ${clip(said, EXCERPT_LENGTH)}`
  const { content } = await client.generateText(
    { workspace, purpose: 'background', model: { name: answer.model_name } },
    { messages: [userMessage(task)] },
    { signal: AbortSignal.any([signal, timeoutSignal(TITLE_MS)]) },
  )
  const [line = ''] = clip(textOf(content).trim(), EXCERPT_LENGTH).split('\n')
  return firstWords(line.replaceAll(WRAPPING, ''))
}

function clip(text: string, length: number): string {
  return text.slice(0, length).toWellFormed()
}

/** A message without words is named after its files, or else its models. */
export function openingTitle({ text, files, answers }: StoredTurn): string {
  const fileNames = files.map(({ name }) => name).join(', ')
  return firstWords(text) || firstWords(fileNames) || answers.map(({ model_name }) => model_name).join(', ')
}

/** Whether the user or a model has named it. Otherwise its title follows its first message. */
export function hasOwnTitle({ title, turns: [first] }: StoredConversation): boolean {
  return title !== (first ? openingTitle(first) : '')
}
