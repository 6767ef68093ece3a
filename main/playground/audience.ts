import type { ConversationKey } from '#main/store/tables/conversations.ts'
import type { Conversation, ConversationEvent } from '#shared/playground.ts'
import { Feed } from './feed.ts'

interface Watcher {
  key: ConversationKey
  /** Of the last whole conversation that it was sent. */
  outline: string
}

/** Differs after any change, and leaves out the images and earlier turns, which never change. */
function outlineOf({ title, updated_at, turns }: Conversation): string {
  return JSON.stringify([title, updated_at, turns.at(-1)?.answers])
}

/** The pages that watch conversations. */
export class Audience {
  readonly #watchers = new Map<Feed, Watcher>()

  get watched(): ConversationKey[] {
    return Array.from(this.#watchers.values(), ({ key }) => key)
  }

  join(key: ConversationKey, conversation: Conversation, signal?: AbortSignal): AsyncGenerator<ConversationEvent> {
    const feed: Feed = new Feed(signal, () => this.#watchers.delete(feed))
    feed.push({ type: 'conversation', conversation })
    this.#watchers.set(feed, { key, outline: outlineOf(conversation) })
    return feed.events()
  }

  publish(conversation_id: string, event: ConversationEvent): void {
    for (const [feed, { key }] of this.#watchers) {
      if (key.id !== conversation_id) continue
      feed.push(event)
      if (event.type === 'deleted') feed.end()
    }
  }

  /** Sends the whole conversation again, to those who may not have it as it is. */
  refresh(conversation: Conversation): void {
    const outline = outlineOf(conversation)
    for (const [feed, watcher] of this.#watchers) {
      if (watcher.key.id !== conversation.id || watcher.outline === outline) continue
      watcher.outline = outline
      feed.push({ type: 'conversation', conversation })
    }
  }

  dismiss(): void {
    for (const feed of this.#watchers.keys()) feed.end()
  }
}
