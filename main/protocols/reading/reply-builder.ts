import { randomUUID } from 'node:crypto'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import {
  type AssistantBlock,
  type BlockEvent,
  type OpaqueBlock,
  type StopReason,
  type ToolCallBlock,
  unknownUsage,
  type Usage,
  type WebSource,
} from '#shared/neutral.ts'
import type { Billing } from './billing.ts'
import { BlockList, type ProseType } from './block-list.ts'
import { CallArguments } from './call-arguments.ts'
import { type Citations, webSources } from './citations.ts'
import type { TextCallRecogniser } from './text-calls/recogniser.ts'
import { type SplitterSettings, THINK, ThinkSplitter } from './think-splitter.ts'

/** A stop reason, or `malformed` if the endpoint reports that the model's output is invalid. */
export type Ending = StopReason | 'malformed'

/** A tool call whose pieces are still arriving. A reader may fill in its id, name and native data as they come. */
export interface CallDraft {
  id: string
  name: string
  data: JsonObject
  readonly arguments: CallArguments
  /** Its block index, once `block_start` has been emitted. */
  index?: number
}

export interface SearchReport {
  queries: string[]
  /** Unset where the vendor does not say what it found. The pages that the reply cites then stand in. */
  sources?: WebSource[]
  failed?: boolean
  /** How many searches the vendor charges it as. Unset is one. */
  billed?: number
}

export interface BuilderSettings extends SplitterSettings {
  issuer: string
  /** The caller's name for each tool, by the name under which it was sent. */
  tool_names?: ReadonlyMap<string, string>
  /** Set where calls may be written as text. */
  recogniser?: TextCallRecogniser
  onEvent?: (event: BlockEvent) => void
}

/** Assembles a reply from the pieces that a protocol's reader finds, whole or streamed. */
export class ReplyBuilder {
  response_id: string | null = null
  /** The model's id, as the reply gives it. */
  reported_model: string | null = null
  ending: Ending | undefined
  /** The protocol's end marker has arrived, so nothing more will. */
  closed = false
  /** The reply had a message or a candidate, even an empty one. */
  answered = false
  /** Counts pieces of output. Keep-alives do not count. */
  pieces = 0
  /** Native data of the turn as a whole, which becomes its last block. */
  trailer: JsonObject | undefined
  readonly usage: Usage = unknownUsage()
  billing: Billing = {}
  /** The endpoint will write the reply in the background. */
  queued = false
  /** The searches that the reply shows, where its vendor reports no number of them. */
  searches = 0

  readonly #settings: BuilderSettings
  readonly #splitter: ThinkSplitter
  readonly #blocks: BlockList
  readonly #drafts = new Set<CallDraft>()
  readonly #callIds = new Set<string>()
  readonly #laterSearches: SearchReport[] = []
  #finished = false
  #hasAnswer = false

  constructor(settings: BuilderSettings) {
    this.#settings = settings
    this.#blocks = new BlockList(settings.issuer, settings.onEvent)
    this.#splitter = new ThinkSplitter(settings, (piece, tag) => {
      if (!tag) return this.#blocks.appendProse('text', settings.recogniser ? settings.recogniser.feed(piece) : piece)
      this.#blocks.appendProse('reasoning', piece)
      if (piece) this.annotate('reasoning', tag === THINK ? { field: 'think' } : { field: 'think', tag })
    })
  }

  get content(): AssistantBlock[] {
    return this.#blocks.content
  }

  /** It stopped of its own accord, with nothing to show but reasoning or white space. */
  get isEmpty(): boolean {
    return !this.#hasAnswer && !this.queued && (this.ending ?? 'stop') === 'stop'
  }

  /** The arguments of the calls that have not ended. */
  get unfinishedArguments(): string {
    return Array.from(this.#drafts, (draft) => draft.arguments.text).join('')
  }

  /** A citation must be added before its text block ends. */
  get citations(): Citations {
    return this.#blocks.citations
  }

  /** Continues the open block of this type, or starts one. */
  append(type: ProseType, piece: string): void {
    if (piece === '') return
    this.pieces++
    this.#hasAnswer ||= type !== 'reasoning' && piece.trim() !== ''
    if (type === 'text') this.#splitter.feed(piece)
    else this.#blocks.appendProse(type, piece)
  }

  /** Attaches native data to the open block of this type, which may have no text. */
  annotate(type: ProseType, data: JsonObject): void {
    this.#blocks.annotateProse(type, data)
  }

  /** Ends the open block of text, reasoning or refusal. */
  endProse(): void {
    this.#splitter.flush()
    this.#blocks.appendProse('text', this.#settings.recogniser?.feed('', true) ?? '')
    this.#blocks.endProse()
  }

  opaque(data: JsonObject, media?: OpaqueBlock['media']): void {
    this.pieces++
    this.#hasAnswer ||= data !== this.trailer
    this.endProse()
    const block: AssistantBlock = {
      type: 'opaque',
      native: { issuer: this.#settings.issuer, data },
      ...(media && { media }),
    }
    const index = this.#blocks.start(block)
    this.#blocks.end(index, block)
  }

  /** A search waits for the end of the reply if it would split a text, or needs the reply's citations. */
  addSearch(search: SearchReport): void {
    if (!search.failed) this.searches += search.billed ?? 1
    if (this.#blocks.isInProse || (!search.sources && !search.failed)) this.#laterSearches.push(search)
    else this.#addSearchBlock(search)
  }

  openCall(id: string, name: string, data: JsonObject = {}): CallDraft {
    const draft = { id, name, data, arguments: new CallArguments() }
    this.pieces++
    this.#hasAnswer = true
    this.#drafts.add(draft)
    this.appendArguments(draft, '')
    return draft
  }

  appendArguments(draft: CallDraft, piece: string): void {
    if (piece !== '') this.pieces++
    const added = draft.arguments.append(piece)
    if (draft.name === '' || !this.#drafts.has(draft)) return
    const delta = draft.index === undefined ? draft.arguments.text : added
    draft.index ??= this.#announce(draft)
    this.#blocks.delta(draft.index, delta)
  }

  /**
   * Ends a call if its arguments are valid. Otherwise it stays open until the stop reason shows whether it was cut off.
   */
  endCall(draft: CallDraft): void {
    const parsed = draft.arguments.end()
    // Servers written in Go fill an unset call with empty values.
    if (draft.id === '' && draft.name === '' && draft.arguments.text === '') this.#drafts.delete(draft)
    if (draft.index === undefined || !parsed || !this.#drafts.delete(draft)) return
    this.#blocks.delta(draft.index, parsed.rest)
    this.#blocks.end(draft.index, this.#callBlock(draft, parsed.input))
  }

  /** The last known value of each count wins. */
  report(usage: Partial<Usage>): void {
    for (const key of Object.keys(usage) as (keyof Usage)[]) this.usage[key] = usage[key] ?? this.usage[key]
    const { input_tokens, output_tokens } = this.usage
    if (input_tokens !== null && output_tokens !== null) this.usage.total_tokens = input_tokens + output_tokens
  }

  /** Ends every block of a reply that arrived whole, and says why it stopped. */
  finish(): StopReason {
    this.#finished = true
    const { ending = 'stop' } = this
    const cut = ending === 'max_tokens'
    const writtenCallCut = this.#endText(ending)
    // If the reply hit its limit, a call with no arguments was cut off before they began.
    for (const draft of this.#drafts) if (!cut || !draft.arguments.isEmpty || draft.name === '') this.endCall(draft)
    this.#addTextCalls()
    if ((this.#drafts.size > 0 && cut) || writtenCallCut) throw new ModelbayError('MODEL_OUTPUT_TRUNCATED')
    if (this.#drafts.size > 0 || ending === 'malformed') {
      throw new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'malformed_output' })
    }
    this.#addLaterSearches()
    if (this.trailer) this.opaque(this.trailer)
    return this.stopReason
  }

  /**
   * Adds the buffered text to a reply that broke off. No events are emitted: half a call should not be shown, and a
   * request can be retried only while nothing has been delivered.
   */
  salvage(): void {
    if (this.#finished) return
    this.#blocks.onEvent = undefined
    this.#endText('other')
    this.#addTextCalls()
  }

  get stopReason(): StopReason {
    const { ending = 'stop' } = this
    if (ending === 'max_tokens' || ending === 'content_filter') return ending
    if (ending === 'malformed') return 'other'
    if (this.#blocks.has('tool_call') || this.#drafts.size > 0) return 'tool_use'
    if (this.#blocks.has('refusal')) return 'refusal'
    return ending === 'tool_use' ? 'stop' : ending
  }

  /** Flushes buffered text. Returns true if the output limit cut off a call that was written as text. */
  #endText(ending: Ending): boolean {
    this.#splitter.flush()
    const written = this.#settings.recogniser?.end(ending === 'malformed' ? 'other' : ending)
    this.#blocks.appendProse('text', written?.text ?? '')
    this.#blocks.endProse()
    return written?.cut ?? false
  }

  /** Calls written as text are added last, since the endpoint may also send the same call natively. */
  #addTextCalls(): void {
    const { recogniser, tool_names } = this.#settings
    if (!recogniser) return
    const sentAs = new Map([...(tool_names ?? [])].map(([sent, own]) => [own, sent]))
    const native = this.content
      .filter((block) => block.type === 'tool_call')
      .map(({ name, input }) => ({ name: sentAs.get(name) ?? name, input }))
    for (const { name, input } of recogniser.calls(native)) {
      const draft = this.openCall('', name)
      this.appendArguments(draft, JSON.stringify(input))
      this.endCall(draft)
    }
  }

  /** Some vendors cite pages without reporting a search. */
  #addLaterSearches(): void {
    for (const search of this.#laterSearches) this.#addSearchBlock(search)
    if (!this.#blocks.has('search') && this.citations.sources.length > 0) this.#addSearchBlock({ queries: [] })
  }

  #addSearchBlock({ queries, failed, sources = failed ? [] : this.citations.sources }: SearchReport): void {
    const found = { queries: queries.filter(Boolean), sources: webSources(sources), ...(failed && { failed }) }
    const block: AssistantBlock = { type: 'search', ...found }
    this.#blocks.end(this.#blocks.start(block), block)
  }

  #announce(draft: CallDraft): number {
    this.endProse()
    if (draft.id === '' || this.#callIds.has(draft.id)) draft.id = `call_${randomUUID().replaceAll('-', '')}`
    this.#callIds.add(draft.id)
    return this.#blocks.start(this.#callBlock(draft, {}))
  }

  #callBlock({ id, name, data }: CallDraft, input: JsonObject): ToolCallBlock {
    const { issuer, tool_names } = this.#settings
    return { type: 'tool_call', id, name: tool_names?.get(name) ?? name, input, native: { issuer, data } }
  }
}

/** A call's arguments as text, whether the endpoint sent them as JSON text or as an object. */
export function argumentsText(value: unknown): string {
  if (value === undefined || value === null) return ''
  return typeof value === 'string' ? value : JSON.stringify(value)
}
