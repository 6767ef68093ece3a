// The store keeps an unfinished answer as interrupted. Its `owner` names the process that is still working on it.
import { uptime } from 'node:os'
import { type ConversationKey, readLatestState, updateAnswer } from '#main/store/tables/conversations.ts'
import type { Db } from '#main/store/schema.ts'
import { type Answer, isUnderWay } from '#shared/playground.ts'

/** The start time tells a process from an earlier one with the same pid. */
interface Owner {
  pid: number
  started_at: number
}

type StoredAnswer = Answer & { owner?: Owner }

const SELF: Owner = { pid: process.pid, started_at: performance.timeOrigin }

export function withOwner(answer: Answer): StoredAnswer {
  return isUnderWay(answer) ? { ...answer, owner: SELF } : answer
}

/** A stored answer, which reads as running while its process is alive. */
export function withLiveStatus({ owner, ...answer }: StoredAnswer): Answer {
  return owner && isAlive(owner) ? { ...answer, status: 'running', error: null } : answer
}

/** Ends answers in the store, where the process that runs them will see it. */
export async function stopInOtherProcess(db: Db, key: ConversationKey, answer_id?: string): Promise<void> {
  const { answers } = await readLatestState(db, key)
  for (const answer of answers.map(withLiveStatus).filter(isUnderWay)) {
    if (!answer_id || answer.id === answer_id) await updateAnswer(db, key, { ...answer, status: 'cancelled' })
  }
}

function isAlive({ pid, started_at }: Owner): boolean {
  if (pid === SELF.pid) return started_at === SELF.started_at
  if (started_at < Date.now() - uptime() * 1000) return false
  try {
    // Signal 0 only asks whether the process exists.
    return process.kill(pid, 0)
  } catch {
    return false
  }
}
