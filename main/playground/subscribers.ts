import type { ConversationKey } from '#main/store/tables/conversations.ts'
import type { Conversation, ConversationEvent } from '#shared/playground.ts'
import { EventQueue } from './event-queue.ts'

interface Subscription {
  key: ConversationKey
  /** Of the last whole conversation that it was sent. */
  digest: string
}

/** Differs after any change, and leaves out the images and earlier turns, which never change. */
function digestOf({ title, updated_at, turns }: Conversation): string {
  return JSON.stringify([title, updated_at, turns.at(-1)?.answers])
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
    this.#subscriptions.set(queue, { key, digest: digestOf(conversation) })
    return queue.events()
  }

  publish(conversation_id: string, event: ConversationEvent): void {
    for (const [queue, { key }] of this.#subscriptions) {
      if (key.id !== conversation_id) continue
      queue.push(event)
      if (event.type === 'deleted') queue.end()
    }
  }

  /** Sends the whole conversation again, to the pages whose copy is out of date. */
  refresh(conversation: Conversation): void {
    const digest = digestOf(conversation)
    for (const [queue, subscription] of this.#subscriptions) {
      if (subscription.key.id !== conversation.id || subscription.digest === digest) continue
      subscription.digest = digest
      queue.push({ type: 'conversation', conversation })
    }
  }

  close(): void {
    for (const queue of this.#subscriptions.keys()) queue.end()
  }
}
