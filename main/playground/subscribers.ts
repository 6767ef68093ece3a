import type { ConversationKey, LatestState } from '#main/store/tables/conversations.ts'
import type { Conversation, ConversationEvent } from '#shared/playground.ts'
import { EventQueue } from './event-queue.ts'

interface Subscription {
  key: ConversationKey
  /** The turns that it has been sent. */
  turn_ids: string[]
  /** The state that the last refresh sent. Unset once anything else has been sent. */
  digest?: string
}

/** The pages that are subscribed to conversations. */
export class Subscribers {
  readonly #subscriptions = new Map<EventQueue, Subscription>()

  get watched(): ConversationKey[] {
    return Array.from(this.#subscriptions.values(), ({ key }) => key)
  }

  subscribe(key: ConversationKey, conversation: Conversation, signal?: AbortSignal): AsyncGenerator<ConversationEvent> {
    const queue: EventQueue = new EventQueue(signal, () => this.#subscriptions.delete(queue))
    queue.push({ type: 'conversation', conversation })
    this.#subscriptions.set(queue, { key, turn_ids: conversation.turns.map(({ id }) => id) })
    return queue.events()
  }

  publish(conversation_id: string, event: ConversationEvent): void {
    for (const [queue, subscription] of this.#of(conversation_id)) {
      queue.push(event)
      subscription.digest = undefined
      if (event.type === 'turn') subscription.turn_ids.push(event.turn.id)
      if (event.type === 'conversation') subscription.turn_ids = event.conversation.turns.map(({ id }) => id)
      if (event.type === 'deleted') queue.end()
    }
  }

  /** Whether a page shows other turns than the conversation has. */
  haveOtherTurns({ id, turn_ids }: LatestState): boolean {
    return this.#of(id).some(([, subscription]) => subscription.turn_ids.join() !== turn_ids.join())
  }

  /** Sends the state to the pages whose copy may be out of date. They keep the attachments that they have. */
  refresh({ id, title, setup, answers }: LatestState): void {
    const digest = JSON.stringify([title, setup, answers])
    for (const [queue, subscription] of this.#of(id)) {
      if (subscription.digest === digest) continue
      subscription.digest = digest
      queue.push({ type: 'details', title, setup })
      for (const answer of answers) queue.push({ type: 'answer', answer })
    }
  }

  close(): void {
    for (const queue of this.#subscriptions.keys()) queue.end()
  }

  #of(conversation_id: string): [EventQueue, Subscription][] {
    return [...this.#subscriptions].filter(([, { key }]) => key.id === conversation_id)
  }
}
