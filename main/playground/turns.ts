import { randomUUID } from 'node:crypto'
import { chooseVersion, replyText, versionsOf } from '#shared/answers.ts'
import { invalidInput } from '#shared/errors.ts'
import {
  type Answer,
  isUnderWay,
  type StoredConversation,
  type StoredTurn,
  summaryOf,
  type Turn,
} from '#shared/playground.ts'

export function turnView(turn: StoredTurn): Turn {
  return { ...turn, files: turn.files.map(summaryOf) }
}

export function requireIdle(conversation: StoredConversation): StoredConversation {
  if (conversation.turns.at(-1)?.answers.some(isUnderWay)) throw invalidInput('id', 'conversation_busy')
  return conversation
}

export function findTurn({ turns }: StoredConversation, turn_id: string): { turn: StoredTurn; index: number } {
  const turn = turns.find(({ id }) => id === turn_id)
  if (!turn) throw invalidInput('turn_id', 'turn_not_found')
  return { turn, index: turns.indexOf(turn) }
}

/** Only an answer to the last message can change, and only once it has ended. */
export function findLastAnswer(
  { turns }: StoredConversation,
  answer_id: string,
): { turn: StoredTurn; old: Answer; column: number } {
  const turn = turns.at(-1)
  const old = turn?.answers.find(({ id }) => id === answer_id)
  if (!turn || !old) throw invalidInput('answer_id', 'retry_not_last')
  if (isUnderWay(old)) throw invalidInput('answer_id', 'conversation_busy')
  return { turn, old, column: turn.answers.indexOf(old) }
}

/** A copy for another conversation. */
export function withNewIds(turn: StoredTurn): StoredTurn {
  const answers = turn.answers.flatMap((answer) => {
    const id = randomUUID()
    const versions = versionsOf(answer).map((version) => ({ ...version, id }))
    return chooseVersion(versions, answer.version ?? 0) ?? []
  })
  return { ...turn, id: randomUUID(), answers }
}

/** Keeps what a column said before its message was edited, as earlier versions of its new `answer`. */
export function withVersionsFrom(old: StoredTurn, answer: Answer, answers: Answer[]): Answer {
  const successorOf = (earlier: Answer, column: number): Answer | undefined =>
    answers.find((one) => askedName(one) === askedName(earlier)) ?? answers[column] ?? answers[0]
  const other_versions = old.answers
    .filter((earlier, column) => successorOf(earlier, column) === answer)
    .flatMap(versionsOf)
    .filter((version) => version.messages.length > 0 || replyText(version))
    .map<Answer>((version) => ({ ...version, id: answer.id, before_edit: true }))
  return { ...answer, other_versions, version: other_versions.length }
}

/** The name that its column has in the setup. */
export function askedName({ route_name, model_name }: Answer): string {
  return route_name ?? model_name
}
