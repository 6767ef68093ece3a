import { textOf } from './neutral.ts'
import type { Answer } from './playground.ts'

/** The text of each of the model's turns, without reasoning and tool calls. */
export function replyText({ messages, arriving }: Answer): string {
  const rounds = [...messages.flatMap((message) => (message.role === 'assistant' ? [message.content] : [])), arriving]
  return rounds
    .map((blocks) => textOf(blocks.filter(Boolean)))
    .filter(Boolean)
    .join('\n\n')
}

/** Oldest first, the chosen one among them. */
export function versionsOf({ other_versions = [], version = 0, ...chosen }: Answer): Answer[] {
  return other_versions.toSpliced(version, 0, chosen)
}

/** The version at `index`, holding the others. */
export function chooseVersion(versions: Answer[], index: number): Answer | undefined {
  const chosen = versions[index]
  return chosen && { ...chosen, version: index, other_versions: versions.toSpliced(index, 1) }
}

/** What later messages continue from: the chosen version or, where that ended with nothing, the last complete one. */
export function continuedVersion(answer: Answer): Answer {
  if (answer.messages.length > 0 || replyText(answer)) return answer
  return answer.other_versions?.findLast(({ status, before_edit }) => status === 'completed' && !before_edit) ?? answer
}
