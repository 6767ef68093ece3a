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
  readLatestState,
  updateAnswer,
  updateTitle,
} from '#main/store/tables/conversations.ts'
import type { Store } from '#main/store/store.ts'
import { invalidInput, ModelbayError } from '#shared/errors.ts'
import {
  type Answer,
  type AttachedFile,
  type AttachedImage,
  type Conversation,
  type ConversationEvent,
  type ConversationSummary,
  type Decision,
  isUnderWay,
  type Setup,
  type StoredConversation,
  type StoredTurn,
  summaryOf,
  type Turn,
} from '#shared/playground.ts'
import { AnswerRun, type Prepared } from './answer-run.ts'
import { Subscribers } from './subscribers.ts'
import { type FetchedImage, fetchImage, readImageAddress } from './fetch-image.ts'
import { withOwner, stopInOtherProcess, withLiveStatus } from './owning-process.ts'
import { prepare } from './prepare.ts'
import { askForTitle, openingTitle } from './title.ts'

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
  images: AttachedImage[]
  files?: AttachedFile[]
  /** The turns that a new conversation begins with, which were answered elsewhere. */
  history?: StoredTurn[]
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
  readonly #subscribers = new Subscribers()
  readonly #closing = new AbortController()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(parts: PlaygroundParts) {
    this.#parts = parts
    parts.changes.subscribe(({ topic }) => {
      if (topic !== 'store') return
      const keys = [...this.#subscribers.watched, ...Array.from(this.#live.values(), ({ key }) => key)]
      // A store that cannot be read is reported by whatever the user asks for next.
      for (const key of new Map(keys.map((one) => [one.id, one])).values()) this.#catchUp(key).catch(() => {})
    })
  }

  list(workspace: string): Promise<ConversationSummary[]> {
    return this.#parts.store.read((db) => listConversations(db, workspace))
  }

  watch(key: ConversationKey, signal?: AbortSignal): Promise<AsyncGenerator<ConversationEvent>> {
    return this.#inOrder(async () => {
      const stored = await this.#read(key)
      // Nothing is awaited from here on, so no delta can fall between the snapshot and the subscription.
      return this.#subscribers.subscribe(key, this.#viewOf(stored), signal)
    })
  }

  send({ workspace, id, setup, text, images, files = [], history = [] }: Outgoing): Promise<{ id: string }> {
    return this.#inOrder(async () => {
      if (setup.models.length === 0) throw invalidInput('models', 'no_model_chosen')
      if (!text.trim() && images.length + files.length === 0) throw invalidInput('text', 'message_empty')
      const key = { workspace, id: id ?? randomUUID() }
      const earlier = id === undefined ? undefined : this.#withLiveAnswers(await this.#read(key))
      if (earlier?.turns.at(-1)?.answers.some(isUnderWay)) throw invalidInput('id', 'conversation_busy')

      const turn: StoredTurn = { id: randomUUID(), text, images, files, answers: [] }
      const turns = [...(earlier?.turns ?? history), turn]
      const columns = await Promise.all(
        setup.models.map((name, column) =>
          prepare(this.#parts, workspace, { setup, turns }, column, name, randomUUID()),
        ),
      )
      turn.answers = columns.map(({ answer }) => answer)
      const title = earlier?.title ?? openingTitle(history[0] ?? turn)
      await this.#parts.store.write(async (db) => {
        if (!earlier) await insertConversation(db, key, title)
        for (const past of turns.slice(earlier?.turns.length, -1)) await appendTurn(db, key, setup, past)
        await appendTurn(db, key, setup, { ...turn, answers: turn.answers.map(withOwner) })
      })
      this.#subscribers.publish(key.id, { type: 'details', title, setup })
      this.#subscribers.publish(key.id, { type: 'turn', turn: turnView(turn) })
      this.#parts.changes.announce('conversations')
      const started = columns.map((column) => this.#start(key, column))
      if (turns.length === 1) this.#nameAfter(started, text)
      return { id: key.id }
    })
  }

  retry(key: ConversationKey, answer_id: string): Promise<void> {
    return this.#inOrder(async () => {
      const conversation = this.#withLiveAnswers(await this.#read(key))
      const turn = conversation.turns.at(-1)
      const old = turn?.answers.find(({ id }) => id === answer_id)
      if (!turn || !old) throw invalidInput('answer_id', 'retry_not_last')
      if (isUnderWay(old)) throw invalidInput('answer_id', 'conversation_busy')

      const column = turn.answers.indexOf(old)
      // The setup is the last turn's. It has the route's name, where the old answer has a member's.
      const name = conversation.setup.models[column] ?? old.model_name
      const prepared = await prepare(this.#parts, key.workspace, conversation, column, name, answer_id)
      const { answer } = prepared
      await this.#parts.store.write((db) => updateAnswer(db, withOwner(answer)))
      this.#subscribers.publish(key.id, { type: 'answer', answer })
      const started = this.#start(key, prepared)
      if (conversation.turns.length === 1 && conversation.title === openingTitle(turn)) {
        this.#nameAfter([started], turn.text)
      }
    })
  }

  /** Resolves once the answers have ended, so that the next message can be sent at once. */
  async stop(key: ConversationKey, answer_id?: string): Promise<void> {
    const own = await this.#inOrder(async () => this.#liveIn(key, answer_id))
    if (own.length > 0) return stopAll(own)
    await this.#parts.store.write((db) => stopInOtherProcess(db, key, answer_id))
    await this.#catchUp(key)
  }

  decide(key: ConversationKey, answer_id: string, decisions: Decision[]): void {
    const [live] = this.#liveIn(key, answer_id)
    if (!live) throw invalidInput('answer_id', 'nothing_to_decide')
    live.run.decide(decisions)
  }

  remove(key: ConversationKey): Promise<void> {
    return this.#inOrder(async () => {
      await this.#parts.store.read((db) => readDetails(db, key))
      await stopAll(this.#liveIn(key))
      await eraseConversation(this.#parts.store, key)
      for (const { run } of this.#liveIn(key)) this.#live.delete(run.answer.id)
      this.#subscribers.publish(key.id, { type: 'deleted' })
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
    this.#subscribers.close()
  }

  /** Applies another process's changes to a conversation. */
  #catchUp(key: ConversationKey): Promise<void> {
    return this.#inOrder(async () => {
      const stored = await this.#parts.store
        .read((db) => readLatestState(db, key))
        .catch((error: unknown) => {
          if (!(error instanceof ModelbayError) || error.code !== 'INPUT_INVALID') throw error
        })
      const running = stored?.answers.map(withLiveStatus).filter(isUnderWay)
      for (const { run } of this.#liveIn(key)) if (!running?.some(({ id }) => id === run.answer.id)) run.stop()
      if (!stored) this.#subscribers.publish(key.id, { type: 'deleted' })
      else if (this.#subscribers.lackTurn(stored)) {
        const whole = await this.#read(key)
        this.#subscribers.publish(key.id, { type: 'conversation', conversation: this.#viewOf(whole) })
      } else this.#subscribers.refresh({ ...stored, answers: this.#current(stored.answers) })
    })
  }

  #start(key: ConversationKey, prepared: Prepared): Live {
    const run: AnswerRun = new AnswerRun(prepared, {
      publish: (event) => this.#subscribers.publish(key.id, event),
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
      await this.#parts.store.write((db) => updateAnswer(db, withOwner(answer)))
      if (!isUnderWay(answer)) this.#live.delete(answer.id)
    } catch (error) {
      // A round that was not saved is saved with the next. An end that was not stays in memory, and says so.
      if (!isUnderWay(answer)) run.fail(error)
    }
  }

  /** Runs after the answers, so as not to skew their timings. If it fails, the message's first words stay as the title. */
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
        this.#subscribers.publish(key.id, { type: 'details', title, setup })
        changes.announce('conversations')
      })
    }
    name().catch(() => {})
  }

  #read(key: ConversationKey): Promise<StoredConversation> {
    return this.#parts.store.read((db) => readConversation(db, key))
  }

  #current(stored: Answer[]): Answer[] {
    return stored.map((answer) => this.#live.get(answer.id)?.run.answer ?? withLiveStatus(answer))
  }

  #withLiveAnswers(stored: StoredConversation): StoredConversation {
    return { ...stored, turns: stored.turns.map((turn) => ({ ...turn, answers: this.#current(turn.answers) })) }
  }

  #viewOf(stored: StoredConversation): Conversation {
    return { ...stored, turns: this.#withLiveAnswers(stored).turns.map(turnView) }
  }

  #liveIn({ workspace, id }: ConversationKey, answer_id?: string): Live[] {
    return [...this.#live.values()].filter(
      ({ key, run }) => key.workspace === workspace && key.id === id && (!answer_id || run.answer.id === answer_id),
    )
  }

  /** Serialises work that changes both the store and memory, so that none sees another half done. */
  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work)
    this.#queue = result.catch(() => {})
    return result
  }
}

function turnView(turn: StoredTurn): Turn {
  return { ...turn, files: turn.files.map(summaryOf) }
}

async function stopAll(answers: Live[]): Promise<void> {
  for (const { run } of answers) run.stop()
  await Promise.all(answers.map(({ done }) => done))
}
