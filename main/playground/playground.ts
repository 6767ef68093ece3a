import { randomUUID } from 'node:crypto'
import type { Client } from '#main/client/client.ts'
import type { Changes } from '#main/events/changes.ts'
import type { Models } from '#main/models/models.ts'
import type { Routes } from '#main/models/routes.ts'
import type { Network } from '#main/net/network.ts'
import {
  appendTurns,
  type ConversationKey,
  deleteTurns,
  eraseConversation,
  insertConversation,
  listConversations,
  readConversation,
  readDetails,
  readLatestState,
  updateAnswer,
  updateSetup,
  updateTitle,
} from '#main/store/tables/conversations.ts'
import { changeDraft, type DraftKey, readDraft } from '#main/store/tables/conversation-drafts.ts'
import { listRenames } from '#main/store/tables/model-renames.ts'
import type { Store } from '#main/store/store.ts'
import { chooseVersion, versionsOf } from '#shared/answers.ts'
import { invalidInput, ModelbayError } from '#shared/errors.ts'
import {
  type Answer,
  type AttachedFile,
  type AttachedImage,
  type Conversation,
  type ConversationEvent,
  type ConversationSummary,
  type Decision,
  type Draft,
  type DraftChange,
  type FoundConversations,
  isUnderWay,
  MAX_TITLE_LENGTH,
  type MessageEdit,
  type Rename,
  type Setup,
  type StoredConversation,
  type StoredTurn,
} from '#shared/playground.ts'
import { Subscribers } from './subscribers.ts'
import { type FetchedImage, fetchImage, readImageAddress } from './fetch-image.ts'
import { type LiveAnswer, LiveAnswers, stopAll } from './live-answers.ts'
import { withOwner, stopInOtherProcess, withLiveStatus } from './owning-process.ts'
import { prepare } from './prepare.ts'
import type { Search } from './search.ts'
import { askForTitle, hasOwnTitle, openingTitle } from './title.ts'
import { askedName, findLastAnswer, findTurn, requireIdle, turnView, withNewIds, withVersionsFrom } from './turns.ts'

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

export interface Resending extends ConversationKey {
  setup: Setup
  edit: MessageEdit
  in_new_conversation: boolean
}

/** Changes conversations one at a time, and tells the pages that show them. */
export class Playground {
  readonly #parts: PlaygroundParts
  readonly #live: LiveAnswers
  readonly #subscribers = new Subscribers()
  /** How many renames each workspace had when its pages were last told. */
  readonly #renameCounts = new Map<string, number>()
  readonly #closing = new AbortController()
  #queue: Promise<unknown> = Promise.resolve()

  constructor(parts: PlaygroundParts) {
    this.#parts = parts
    this.#live = new LiveAnswers({ ...parts, subscribers: this.#subscribers, inOrder: (work) => this.#inOrder(work) })
    parts.changes.subscribe(({ topic }) => {
      if (topic === 'store' || topic === 'models') this.#followRenames().catch(() => {})
      if (topic !== 'store') return
      const keys = [...this.#subscribers.watched, ...this.#live.all.map(({ key }) => key)]
      // A store that cannot be read is reported by whatever the user asks for next.
      for (const key of new Map(keys.map((one) => [one.id, one])).values()) this.#catchUp(key).catch(() => {})
    })
  }

  list(workspace: string): Promise<ConversationSummary[]> {
    return this.#parts.store.read((db) => listConversations(db, workspace))
  }

  async read(key: ConversationKey): Promise<StoredConversation> {
    return this.#withLiveAnswers(await this.#read(key))
  }

  async search(search: Search, signal?: AbortSignal): Promise<FoundConversations> {
    const { searchConversations } = await import('./search.ts')
    return searchConversations(this.#parts.store, search, signal)
  }

  draft(key: DraftKey): Promise<Draft> {
    return this.#parts.store.read((db) => readDraft(db, key))
  }

  saveDraft(key: DraftKey, change: DraftChange): Promise<void> {
    return this.#parts.store.write((db) => changeDraft(db, key, change))
  }

  async modelRenames(workspace: string): Promise<Rename[]> {
    const renames = await this.#parts.store.read((db) => listRenames(db, workspace))
    if (!this.#renameCounts.has(workspace)) this.#renameCounts.set(workspace, renames.length)
    return renames
  }

  watch(key: ConversationKey, signal?: AbortSignal): Promise<AsyncGenerator<ConversationEvent>> {
    return this.#inOrder(async () => {
      await this.modelRenames(key.workspace)
      const stored = await this.#read(key)
      // Nothing is awaited from here on, so no delta can fall between the snapshot and the subscription.
      return this.#subscribers.subscribe(key, this.#viewOf(stored), signal)
    })
  }

  send(outgoing: Outgoing): Promise<{ id: string }> {
    const { workspace, id } = outgoing
    return this.#inOrder(async () =>
      this.#ask(outgoing, id === undefined ? undefined : requireIdle(await this.read({ workspace, id }))),
    )
  }

  resend({ workspace, id, setup, edit, in_new_conversation }: Resending): Promise<{ id: string }> {
    return this.#inOrder(async () => {
      const conversation = requireIdle(await this.read({ workspace, id }))
      const { turn, index } = findTurn(conversation, edit.turn_id)
      const outgoing = {
        workspace,
        setup,
        text: edit.text,
        images: turn.images.filter((_, place) => !edit.dropped_images.includes(place)),
        files: turn.files.filter((_, place) => !edit.dropped_files.includes(place)),
      }
      if (!in_new_conversation) return this.#ask(outgoing, conversation, index)
      return this.#ask({ ...outgoing, history: conversation.turns.slice(0, index).map(withNewIds) })
    })
  }

  removeTurn(key: ConversationKey, turn_id: string): Promise<void> {
    return this.#inOrder(async () => {
      const conversation = requireIdle(await this.read(key))
      const { turn, index } = findTurn(conversation, turn_id)
      const left = conversation.turns.toSpliced(index, 1)
      const [first, last] = [left[0], left.at(-1)]
      await this.#parts.store.erase(async (db) => {
        // Retry asks the setup's models, so they must be those of the last turn.
        if (last && index === left.length) {
          await updateSetup(db, key, { ...conversation.setup, models: last.answers.map(askedName) })
        }
        if (!hasOwnTitle(conversation)) await updateTitle(db, key.id, first ? openingTitle(first) : '')
        await deleteTurns(db, key, [turn])
      })
      await this.#publishWhole(key)
      this.#parts.changes.announce('conversations')
    })
  }

  retry(key: ConversationKey, answer_id: string): Promise<void> {
    return this.#inOrder(async () => {
      const conversation = await this.read(key)
      const { turn, old, column } = findLastAnswer(conversation, answer_id)
      // The setup is the last turn's. It has the route's name, where the old answer has a member's.
      const name = conversation.setup.models[column] ?? old.model_name
      const prepared = await prepare(this.#parts, key.workspace, conversation, column, name, answer_id)
      const other_versions = versionsOf(old)
      const answer = { ...prepared.answer, other_versions, version: other_versions.length }
      await this.#replaceAnswer(key, answer)
      const started = this.#live.start(key, { ...prepared, answer })
      if (conversation.turns.length === 1 && !hasOwnTitle(conversation)) this.#generateTitleAfter([started], turn)
    })
  }

  chooseVersion(key: ConversationKey, answer_id: string, version: number): Promise<void> {
    return this.#inOrder(async () => {
      const { old } = findLastAnswer(await this.read(key), answer_id)
      const answer = chooseVersion(versionsOf(old), version)
      if (!answer) throw invalidInput('version', 'version_not_found')
      await this.#replaceAnswer(key, answer)
    })
  }

  async rename(key: ConversationKey, typed: string): Promise<void> {
    const title = typed.replaceAll(/[\s\p{Cc}]+/gu, ' ').trim()
    if (!title || title.length > MAX_TITLE_LENGTH)
      throw invalidInput('title', 'title_length', { max: MAX_TITLE_LENGTH })
    await this.#retitle(key, title)
  }

  /** Resolves once the answers have ended, so that the next message can be sent at once. */
  async stop(key: ConversationKey, answer_id?: string): Promise<void> {
    const own = await this.#inOrder(async () => this.#live.in(key, answer_id))
    if (own.length > 0) return stopAll(own)
    await this.#parts.store.write((db) => stopInOtherProcess(db, key, answer_id))
    await this.#catchUp(key)
  }

  decide(key: ConversationKey, answer_id: string, decisions: Decision[]): void {
    const [live] = this.#live.in(key, answer_id)
    if (!live) throw invalidInput('answer_id', 'nothing_to_decide')
    live.run.decide(decisions)
  }

  typeResult(key: ConversationKey, answer_id: string, call_id: string, text: string): void {
    for (const { run } of this.#live.in(key, answer_id)) run.typeResult(call_id, text)
  }

  remove(key: ConversationKey): Promise<void> {
    return this.#inOrder(async () => {
      await this.#parts.store.read((db) => readDetails(db, key))
      await stopAll(this.#live.in(key))
      await eraseConversation(this.#parts.store, key)
      for (const { run } of this.#live.in(key)) this.#live.forget(run.answer.id)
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
    await this.#inOrder(() => stopAll(this.#live.all))
    await this.#queue
    this.#subscribers.close()
  }

  /** Adds a turn to `earlier`, in place of its turns from `index` on, or else begins a conversation. */
  async #ask(
    outgoing: Outgoing,
    earlier?: StoredConversation,
    index = earlier?.turns.length ?? 0,
  ): Promise<{ id: string }> {
    const { workspace, setup, text, images, files = [], history = [] } = outgoing
    if (setup.models.length === 0) throw invalidInput('models', 'no_model_chosen')
    if (!text.trim() && images.length + files.length === 0) throw invalidInput('text', 'message_empty')
    const key = { workspace, id: earlier?.id ?? randomUUID() }
    const turn: StoredTurn = { id: randomUUID(), text, images, files, answers: [] }
    const turns = [...(earlier?.turns.slice(0, index) ?? history), turn]
    const columns = await Promise.all(
      setup.models.map((name, column) => prepare(this.#parts, workspace, { setup, turns }, column, name, randomUUID())),
    )
    const replaced = earlier?.turns.slice(index) ?? []
    const [edited] = replaced
    const fresh = columns.map(({ answer }) => answer)
    if (edited) for (const column of columns) column.answer = withVersionsFrom(edited, column.answer, fresh)
    turn.answers = columns.map(({ answer }) => answer)
    const title = earlier?.title && hasOwnTitle(earlier) ? earlier.title : openingTitle(turns[0] ?? turn)
    await this.#parts.store[replaced.length > 0 ? 'erase' : 'write'](async (db) => {
      if (!earlier) await insertConversation(db, key, title)
      else if (title !== earlier.title) await updateTitle(db, key.id, title)
      if (replaced.length > 0) await deleteTurns(db, key, replaced)
      await appendTurns(db, key, setup, [...turns.slice(index, -1), { ...turn, answers: turn.answers.map(withOwner) }])
    })
    const stored = await this.#parts.store.read((db) => readDetails(db, key))
    if (replaced.length > 0) {
      this.#subscribers.publish(key.id, { type: 'conversation', conversation: this.#viewOf({ ...stored, turns }) })
    } else {
      this.#subscribers.publish(key.id, { type: 'details', title, setup: stored.setup })
      this.#subscribers.publish(key.id, { type: 'turn', turn: turnView(turn) })
    }
    this.#parts.changes.announce('conversations')
    const started = columns.map((column) => this.#live.start(key, column))
    if (turns.length === 1 && title === openingTitle(turn)) this.#generateTitleAfter(started, turn)
    return { id: key.id }
  }

  async #replaceAnswer(key: ConversationKey, answer: Answer): Promise<void> {
    await this.#parts.store.write((db) => updateAnswer(db, key, withOwner(answer)))
    this.#live.forget(answer.id)
    this.#subscribers.publish(key.id, { type: 'answer', answer })
  }

  /** With `onlyFrom`, the title is changed only if it still has that value. */
  #retitle(key: ConversationKey, title: string, onlyFrom?: string): Promise<void> {
    return this.#inOrder(async () => {
      const details = await this.#parts.store.write(async (db) => {
        const before = await readDetails(db, key)
        if (onlyFrom !== undefined && before.title !== onlyFrom) return before
        await updateTitle(db, key.id, title)
        return { ...before, title }
      })
      this.#subscribers.publish(key.id, { type: 'details', title: details.title, setup: details.setup })
      this.#parts.changes.announce('conversations')
    })
  }

  async #publishWhole(key: ConversationKey): Promise<void> {
    const stored = await this.#read(key)
    this.#subscribers.publish(key.id, { type: 'conversation', conversation: this.#viewOf(stored) })
  }

  async #followRenames(): Promise<void> {
    for (const [workspace, known] of this.#renameCounts) {
      const { length } = await this.modelRenames(workspace)
      if (length === known) continue
      this.#renameCounts.set(workspace, length)
      this.#parts.changes.announce('conversations')
      for (const key of this.#subscribers.watched.filter((watched) => watched.workspace === workspace)) {
        await this.#inOrder(() => this.#publishWhole(key))
      }
    }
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
      for (const { run } of this.#live.in(key)) if (!running?.some(({ id }) => id === run.answer.id)) run.stop()
      if (!stored) this.#subscribers.publish(key.id, { type: 'deleted' })
      else if (this.#subscribers.haveOtherTurns(stored)) await this.#publishWhole(key)
      else this.#subscribers.refresh({ ...stored, answers: this.#live.current(stored.answers) })
    })
  }

  /** Runs after the answers, so as not to skew their timings. If it fails, the message's first words stay as the title. */
  #generateTitleAfter(started: LiveAnswer[], turn: StoredTurn): void {
    const name = async (): Promise<void> => {
      await Promise.all(started.map(({ done }) => done))
      const { key, run } = started.find((live) => live.run.answer.status === 'completed') ?? {}
      if (!key || !run) return
      const { store, client } = this.#parts
      await store.read((db) => readDetails(db, key))
      const asked = { workspace: key.workspace, question: turn.text, answer: run.answer }
      const title = await askForTitle(client, asked, this.#closing.signal)
      if (title && !this.#closing.signal.aborted) await this.#retitle(key, title, openingTitle(turn))
    }
    name().catch(() => {})
  }

  #read(key: ConversationKey): Promise<StoredConversation> {
    return this.#parts.store.read((db) => readConversation(db, key))
  }

  #withLiveAnswers(stored: StoredConversation): StoredConversation {
    return { ...stored, turns: stored.turns.map((turn) => ({ ...turn, answers: this.#live.current(turn.answers) })) }
  }

  #viewOf(stored: StoredConversation): Conversation {
    return { ...stored, turns: this.#withLiveAnswers(stored).turns.map(turnView) }
  }

  /** Serialises work that changes both the store and memory, so that none sees another half done. */
  #inOrder<Result>(work: () => Promise<Result>): Promise<Result> {
    const result = this.#queue.then(work)
    this.#queue = result.catch(() => {})
    return result
  }
}
