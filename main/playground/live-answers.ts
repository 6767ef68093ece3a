import type { Client } from '#main/client/client.ts'
import type { Store } from '#main/store/store.ts'
import { type ConversationKey, updateAnswer } from '#main/store/tables/conversations.ts'
import { type Answer, isUnderWay } from '#shared/playground.ts'
import { AnswerRun, type Prepared } from './answer-run.ts'
import { withLiveStatus, withOwner } from './owning-process.ts'
import type { Subscribers } from './subscribers.ts'

export interface LiveAnswer {
  key: ConversationKey
  run: AnswerRun
  done: Promise<void>
}

interface LiveAnswersParts {
  store: Store
  client: Client
  subscribers: Subscribers
  /** Puts a save in line with the other changes to conversations. */
  inOrder: (work: () => Promise<void>) => Promise<void>
}

/** The answers under way in this process. Each stands in for its stored row until its end has been saved. */
export class LiveAnswers {
  readonly #parts: LiveAnswersParts
  readonly #byId = new Map<string, LiveAnswer>()

  constructor(parts: LiveAnswersParts) {
    this.#parts = parts
  }

  get all(): LiveAnswer[] {
    return [...this.#byId.values()]
  }

  in({ workspace, id }: ConversationKey, answer_id?: string): LiveAnswer[] {
    return this.all.filter(
      ({ key, run }) => key.workspace === workspace && key.id === id && (!answer_id || run.answer.id === answer_id),
    )
  }

  /** Stored answers, as they are now. */
  current(stored: Answer[]): Answer[] {
    return stored.map((answer) => this.#byId.get(answer.id)?.run.answer ?? withLiveStatus(answer))
  }

  start(key: ConversationKey, prepared: Prepared): LiveAnswer {
    const { client, subscribers, inOrder } = this.#parts
    const run: AnswerRun = new AnswerRun(prepared, {
      publish: (event) => subscribers.publish(key.id, event),
      save: () => void inOrder(() => this.#save(key, run)),
    })
    const live = { key, run, done: run.run(client, key.workspace) }
    this.#byId.set(prepared.answer.id, live)
    return live
  }

  /** The answer is not saved again. */
  forget(answer_id: string): void {
    this.#byId.delete(answer_id)
  }

  async #save(key: ConversationKey, run: AnswerRun): Promise<void> {
    const { answer } = run
    if (this.#byId.get(answer.id)?.run !== run) return
    try {
      await this.#parts.store.write((db) => updateAnswer(db, key, withOwner(answer)))
      if (!isUnderWay(answer)) this.forget(answer.id)
    } catch (error) {
      // An unsaved round is saved with the next. An unsaved final answer stays in memory, and shows the error.
      if (!isUnderWay(answer)) run.fail(error)
    }
  }
}

export async function stopAll(answers: LiveAnswer[]): Promise<void> {
  for (const { run } of answers) run.stop()
  await Promise.all(answers.map(({ done }) => done))
}
