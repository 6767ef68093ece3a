import { randomUUID } from 'node:crypto'
import type { Client } from '#main/client/client.ts'
import type { Changes } from '#main/events/changes.ts'
import type { Models } from '#main/models/models.ts'
import type { Routes } from '#main/models/routes.ts'
import type { Network } from '#main/net/network.ts'
import {
  appendTurn,
  type ConversationKey,
  eraseConversation,
  insertConversation,
  listConversations,
  readConversation,
  readDetails,
  updateAnswer,
  updateTitle,
} from '#main/store/conversations.ts'
import type { Store } from '#main/store/store.ts'
import type { ImageBlock } from '#shared/neutral.ts'
import type {
  Answer,
  Conversation,
  ConversationEvent,
  ConversationSummary,
  Decision,
  Setup,
  Turn,
} from '#shared/playground.ts'
import { AnswerRun, newAnswer, type Prepared } from './answer-run.ts'
import { Feed } from './feed.ts'
import { type FetchedImage, fetchImage, readImageAddress } from './fetch-image.ts'
import { historyFor } from './history.ts'
import { planAnswer } from './plan.ts'
import { refusal } from './refusal.ts'
import { askForTitle, firstWords } from './title.ts'

export interface PlaygroundParts {
  store: Store
  client: Client
  models: Models
  routes: Routes
  changes: Changes
  network: () => Promise<Network>
}

export interface Outgoing {
  workspace: string
  id?: string
  setup: Setup
  text: string
  images: ImageBlock[]
}

interface Live {
  key: ConversationKey
  run: AnswerRun
  done: Promise<void>
}

/** Conversations. The store holds them; the answers under way are in memory, and stand in for their stored rows. */
export class Playground {
  readonly #parts: PlaygroundParts
  /** By answer. An answer stays here until its end has been saved. */
  readonly #live = new Map<string, Live>()
  readonly #feeds = new Map<Feed, string>()
  readonly #closing = new AbortController()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(parts: PlaygroundParts) {
    this.#parts = parts
  }

  list(workspace: string): Promise<ConversationSummary[]> {
    return this.#parts.store.read((db) => listConversations(db, workspace))
  }

  watch(key: ConversationKey, signal?: AbortSignal): Promise<AsyncGenerator<ConversationEvent>> {
    return this.#inOrder(async () => {
      const stored = await this.#read(key)
      // Nothing is awaited from here on, so no delta can fall between the snapshot and the subscription.
      const feed: Feed = new Feed(signal, () => this.#feeds.delete(feed))
      feed.push({ type: 'conversation', conversation: this.#withLiveAnswers(stored) })
      this.#feeds.set(feed, key.id)
      return feed.events()
    })
  }

  send({ workspace, id, setup, text, images }: Outgoing): Promise<{ id: string }> {
    return this.#inOrder(async () => {
      if (setup.models.length === 0) throw refusal('models', 'no_model_chosen')
      if (!text.trim() && images.length === 0) throw refusal('text', 'message_empty')
      const key = { workspace, id: id ?? randomUUID() }
      const earlier = id === undefined ? undefined : this.#withLiveAnswers(await this.#read(key))
      if (earlier?.turns.at(-1)?.answers.some(isUnderWay)) throw refusal('id', 'conversation_busy')

      const turn: Turn = { id: randomUUID(), text, images, answers: [] }
      const turns = [...(earlier?.turns ?? []), turn]
      const columns = await Promise.all(
        setup.models.map((name, column) => this.#prepare(workspace, { setup, turns }, column, name, randomUUID())),
      )
      turn.answers = columns.map(({ answer }) => answer)
      const title = earlier?.title ?? openingTitle(turn)
      await this.#parts.store.write(async (db) => {
        if (!earlier) await insertConversation(db, key, title)
        await appendTurn(db, key, setup, turn)
      })
      this.#publish(key.id, { type: 'details', title, setup })
      this.#publish(key.id, { type: 'turn', turn })
      this.#parts.changes.announce('conversations')
      const started = columns.map((column) => this.#start(key, column))
      if (!earlier) this.#nameAfter(started, text)
      return { id: key.id }
    })
  }

  retry(key: ConversationKey, answer_id: string): Promise<void> {
    return this.#inOrder(async () => {
      const conversation = this.#withLiveAnswers(await this.#read(key))
      const turn = conversation.turns.at(-1)
      const old = turn?.answers.find(({ id }) => id === answer_id)
      if (!turn || !old) throw refusal('answer_id', 'retry_not_last')
      if (isUnderWay(old)) throw refusal('answer_id', 'conversation_busy')

      const column = turn.answers.indexOf(old)
      // The setup is the last turn's. It has the route's name, where the old answer has a member's.
      const name = conversation.setup.models[column] ?? old.model_name
      const prepared = await this.#prepare(key.workspace, conversation, column, name, answer_id)
      const { answer } = prepared
      await this.#parts.store.write((db) => updateAnswer(db, answer))
      this.#publish(key.id, { type: 'answer', answer })
      const started = this.#start(key, prepared)
      if (conversation.turns.length === 1 && conversation.title === openingTitle(turn)) {
        this.#nameAfter([started], turn.text)
      }
    })
  }

  /** Resolves once the answers have ended, so that the next message can be sent at once. */
  async stop(key: ConversationKey, answer_id?: string): Promise<void> {
    await stopAll(await this.#inOrder(async () => this.#liveIn(key, answer_id)))
  }

  decide(key: ConversationKey, answer_id: string, decisions: Decision[]): void {
    const [live] = this.#liveIn(key, answer_id)
    if (!live) throw refusal('answer_id', 'nothing_to_decide')
    live.run.decide(decisions)
  }

  remove(key: ConversationKey): Promise<void> {
    return this.#inOrder(async () => {
      await this.#parts.store.read((db) => readDetails(db, key))
      await stopAll(this.#liveIn(key))
      await eraseConversation(this.#parts.store, key)
      for (const { run } of this.#liveIn(key)) this.#live.delete(run.answer.id)
      this.#publish(key.id, { type: 'deleted' })
      for (const [feed, id] of this.#feeds) if (id === key.id) feed.end()
      this.#parts.changes.announce('conversations')
    })
  }

  async fetchImage(address: string, signal?: AbortSignal): Promise<FetchedImage> {
    const url = readImageAddress(address)
    const image = await fetchImage(await this.#parts.network(), url, signal ?? this.#closing.signal)
    await this.#parts.client.check({ messages: [{ role: 'user', content: [image] }] })
    return image
  }

  /** Stops the answers under way, and saves what had arrived. */
  async close(): Promise<void> {
    this.#closing.abort()
    await this.#inOrder(() => stopAll([...this.#live.values()]))
    await this.#queue
    for (const feed of this.#feeds.keys()) feed.end()
  }

  async #prepare(
    workspace: string,
    { setup, turns }: Pick<Conversation, 'setup' | 'turns'>,
    column: number,
    model_name: string,
    id: string,
  ): Promise<Prepared> {
    const routes = await this.#parts.routes.list(workspace)
    const route = routes.find(({ name }) => name === model_name)
    const members = route?.members ?? []
    const plan = await planAnswer(setup, historyFor(turns, column, model_name, ...members.map(({ name }) => name)))
    await this.#parts.client.check({ ...plan.request, tools: plan.own_tools })
    // A route has no protocol until a member answers.
    const api_protocol = route ? '' : (await this.#parts.models.get(workspace, { name: model_name })).api_protocol
    return { answer: newAnswer({ id, model_name, api_protocol }), plan, members }
  }

  #start(key: ConversationKey, prepared: Prepared): Live {
    const run: AnswerRun = new AnswerRun(prepared, {
      publish: (event) => this.#publish(key.id, event),
      save: () => void this.#inOrder(() => this.#save(run)),
    })
    const live = { key, run, done: run.run(this.#parts.client, key.workspace) }
    this.#live.set(prepared.answer.id, live)
    return live
  }

  async #save(run: AnswerRun): Promise<void> {
    const { answer } = run
    if (this.#live.get(answer.id)?.run !== run) return
    try {
      await this.#parts.store.write((db) => updateAnswer(db, answer))
      if (!isUnderWay(answer)) this.#live.delete(answer.id)
    } catch (error) {
      // A round that was not saved is saved with the next. An end that was not stays in memory, and says so.
      if (!isUnderWay(answer)) run.fail(error)
    }
  }

  /** Waits for the answers, so as not to slow what is being measured. On any failure the opening words stay. */
  #nameAfter(started: Live[], question: string): void {
    const name = async (): Promise<void> => {
      await Promise.all(started.map(({ done }) => done))
      const { key, run } = started.find((live) => live.run.answer.status === 'completed') ?? {}
      if (!key || !run) return
      const { store, client, changes } = this.#parts
      await store.read((db) => readDetails(db, key))
      const asked = { workspace: key.workspace, question, answer: run.answer }
      const title = await askForTitle(client, asked, this.#closing.signal)
      if (!title || this.#closing.signal.aborted) return
      await this.#inOrder(async () => {
        await store.write((db) => updateTitle(db, key.id, title))
        const { setup } = await store.read((db) => readDetails(db, key))
        this.#publish(key.id, { type: 'details', title, setup })
        changes.announce('conversations')
      })
    }
    name().catch(() => {})
  }

  #read(key: ConversationKey): Promise<Conversation> {
    return this.#parts.store.read((db) => readConversation(db, key))
  }

  #withLiveAnswers(stored: Conversation): Conversation {
    const current = (answer: Answer): Answer => this.#live.get(answer.id)?.run.answer ?? answer
    return { ...stored, turns: stored.turns.map((turn) => ({ ...turn, answers: turn.answers.map(current) })) }
  }

  #liveIn({ workspace, id }: ConversationKey, answer_id?: string): Live[] {
    return [...this.#live.values()].filter(
      ({ key, run }) => key.workspace === workspace && key.id === id && (!answer_id || run.answer.id === answer_id),
    )
  }

  #publish(conversation_id: string, event: ConversationEvent): void {
    for (const [feed, id] of this.#feeds) if (id === conversation_id) feed.push(event)
  }

  /** Work that spans the store and memory runs one piece at a time, so that none sees another's half. */
  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work)
    this.#queue = result.catch(() => {})
    return result
  }
}

function isUnderWay({ status }: Answer): boolean {
  return status === 'running' || status === 'waiting'
}

/** A message that is only an image has no first words. */
function openingTitle({ text, answers }: Turn): string {
  return firstWords(text) || answers.map(({ model_name }) => model_name).join(', ')
}

async function stopAll(answers: Live[]): Promise<void> {
  for (const { run } of answers) run.stop()
  await Promise.all(answers.map(({ done }) => done))
}
