import { randomUUID } from 'node:crypto'
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import {
  type AssistantBlock,
  type BlockEvent,
  type StopReason,
  type ToolCallBlock,
  unknownUsage,
  type Usage,
} from '#shared/neutral.ts'
import { parseBounded } from './bounded-json.ts'
import type { TextCallRecogniser } from './text-calls/recogniser.ts'
import { ThinkSplitter } from './think-splitter.ts'

export type ProseType = 'text' | 'reasoning' | 'refusal'
type ProseBlock = Extract<AssistantBlock, { type: ProseType }>

/** A stop reason, or the endpoint's admission that what it generated is broken. */
export type Ending = StopReason | 'malformed'

/** A tool call whose pieces are still arriving. A reader may fill in its id, name and native data as they come. */
export interface CallDraft {
  id: string
  name: string
  data: JsonObject
  arguments: string
  /** Its place among the blocks, once it has been announced. */
  index?: number
}

export interface BuilderSettings {
  issuer: string
  starts_in_reasoning?: boolean
  /** The caller's name for each tool, by the name under which it was sent. */
  tool_names?: ReadonlyMap<string, string>
  /** Set where calls may be written as text. */
  recogniser?: TextCallRecogniser
  onEvent?: (event: BlockEvent) => void
}

/** Assembles a reply from the pieces that a protocol's reader finds, whole or streamed, and announces each one. */
export class ReplyBuilder {
  response_id: string | null = null
  ending: Ending | undefined
  /** The protocol's end marker has arrived, so nothing more will. */
  closed = false
  /** The reply had a place for an answer, even if that was empty. */
  answered = false
  /** Rises with each piece of output, which a keep-alive is not. */
  pieces = 0
  /** Native data of the turn as a whole, which becomes its last block. */
  trailer: JsonObject | undefined
  readonly usage: Usage = unknownUsage()

  readonly #settings: BuilderSettings
  readonly #splitter: ThinkSplitter
  /** An unfinished call's place is empty, so that it can never be taken for a call without arguments. */
  readonly #blocks: (AssistantBlock | undefined)[] = []
  readonly #drafts = new Set<CallDraft>()
  readonly #callIds = new Set<string>()
  #prose: { index: number; block: ProseBlock } | undefined

  constructor(settings: BuilderSettings) {
    this.#settings = settings
    this.#splitter = new ThinkSplitter((type, piece) => {
      this.#append(type, type === 'text' && settings.recogniser ? settings.recogniser.feed(piece) : piece)
      if (type === 'reasoning' && piece) this.annotate(type, { field: 'think' })
    }, settings.starts_in_reasoning ?? false)
  }

  get content(): AssistantBlock[] {
    return this.#blocks.filter((block) => block !== undefined)
  }

  /** Continues the open block of this type, or starts one. */
  append(type: ProseType, piece: string): void {
    if (piece === '') return
    this.pieces++
    if (type === 'text') this.#splitter.feed(piece)
    else this.#append(type, piece)
  }

  /** Attaches native data to the open block of this type, which may have no text. */
  annotate(type: ProseType, data: JsonObject): void {
    const { block } = this.#openProse(type)
    block.native = { issuer: this.#settings.issuer, data: { ...block.native?.data, ...data } }
  }

  /** Ends the open block of text, reasoning or refusal. */
  endProse(): void {
    this.#splitter.flush()
    this.#append('text', this.#settings.recogniser?.feed('', true) ?? '')
    this.#closeProse()
  }

  opaque(data: JsonObject): void {
    this.pieces++
    this.endProse()
    const block: AssistantBlock = { type: 'opaque', native: { issuer: this.#settings.issuer, data } }
    const index = this.#start(block)
    this.#end(index, block)
  }

  openCall(id: string, name: string, data: JsonObject = {}): CallDraft {
    const draft = { id, name, data, arguments: '' }
    this.pieces++
    this.#drafts.add(draft)
    this.appendArguments(draft, '')
    return draft
  }

  appendArguments(draft: CallDraft, piece: string): void {
    if (piece !== '') this.pieces++
    draft.arguments += piece
    if (draft.name === '' || !this.#drafts.has(draft)) return
    const delta = draft.index === undefined ? draft.arguments : piece
    draft.index ??= this.#announce(draft)
    if (delta) this.#settings.onEvent?.({ type: 'block_delta', index: draft.index, delta })
  }

  /** Ends a call whose arguments are whole. A broken one waits, since only the stop reason can say why it is. */
  endCall(draft: CallDraft): void {
    const input = parseArguments(draft.arguments)
    if (draft.index === undefined || !input || !this.#drafts.delete(draft)) return
    this.#end(draft.index, this.#callBlock(draft, input))
  }

  /** The last known value of each count wins. */
  report(usage: Partial<Usage>): void {
    for (const key of Object.keys(usage) as (keyof Usage)[]) this.usage[key] = usage[key] ?? this.usage[key]
    const { input_tokens, output_tokens } = this.usage
    if (input_tokens !== null && output_tokens !== null) this.usage.total_tokens = input_tokens + output_tokens
  }

  /** Ends every block of a reply that arrived whole, and says why it stopped. */
  finish(): StopReason {
    const { ending = 'stop' } = this
    const cut = ending === 'max_tokens'
    this.#splitter.flush()
    const written = this.#settings.recogniser?.end(ending)
    this.#append('text', written?.text ?? '')
    this.#closeProse()
    // Where the limit ended the reply, arguments that never began were cut, not empty.
    for (const draft of this.#drafts) if (!cut || draft.arguments !== '') this.endCall(draft)
    this.#addTextCalls()
    if ((this.#drafts.size > 0 && cut) || written?.cut) throw new ModelbayError('MODEL_OUTPUT_TRUNCATED')
    if (this.#drafts.size > 0 || ending === 'malformed') {
      throw new ModelbayError('MODEL_INVALID_RESPONSE', { reason: 'malformed_output' })
    }
    if (this.trailer) this.opaque(this.trailer)
    return this.stopReason
  }

  get stopReason(): StopReason {
    const { ending = 'stop' } = this
    const has = (type: AssistantBlock['type']): boolean => this.#blocks.some((block) => block?.type === type)
    if (ending === 'max_tokens' || ending === 'content_filter') return ending
    if (ending === 'malformed') return 'other'
    if (has('tool_call') || this.#drafts.size > 0) return 'tool_use'
    if (has('refusal')) return 'refusal'
    return ending === 'tool_use' ? 'stop' : ending
  }

  /** They come last, since an endpoint may yet send the same call natively. */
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

  #append(type: ProseType, delta: string): void {
    if (delta === '') return
    const { index, block } = this.#openProse(type)
    block.text += delta
    this.#settings.onEvent?.({ type: 'block_delta', index, delta })
  }

  #openProse(type: ProseType): { index: number; block: ProseBlock } {
    if (this.#prose?.block.type === type) return this.#prose
    this.#closeProse()
    const block: ProseBlock = { type, text: '' }
    const index = this.#start({ ...block })
    if (type === 'reasoning') block.native = { issuer: this.#settings.issuer, data: {} }
    this.#blocks[index] = block
    return (this.#prose = { index, block })
  }

  #closeProse(): void {
    if (this.#prose) this.#end(this.#prose.index, this.#prose.block)
    this.#prose = undefined
  }

  #announce(draft: CallDraft): number {
    this.endProse()
    if (draft.id === '' || this.#callIds.has(draft.id)) draft.id = `call_${randomUUID().replaceAll('-', '')}`
    this.#callIds.add(draft.id)
    return this.#start(this.#callBlock(draft, {}))
  }

  #callBlock({ id, name, data }: CallDraft, input: JsonObject): ToolCallBlock {
    const { issuer, tool_names } = this.#settings
    return { type: 'tool_call', id, name: tool_names?.get(name) ?? name, input, native: { issuer, data } }
  }

  #start(block: AssistantBlock): number {
    const index = this.#blocks.push(undefined) - 1
    this.#settings.onEvent?.({ type: 'block_start', index, block })
    return index
  }

  #end(index: number, block: AssistantBlock): void {
    this.#blocks[index] = block
    this.#settings.onEvent?.({ type: 'block_end', index, block })
  }
}

function parseArguments(text: string): JsonObject | undefined {
  const parsed = text.trim() === '' ? {} : parseBounded(text)
  // Some relays encode the arguments twice, and some write null for none.
  const input = typeof parsed === 'string' ? parseBounded(parsed) : parsed === null ? {} : parsed
  return isObject(input) ? input : undefined
}

/** A call's arguments as text, whether the endpoint sent them as JSON text or as an object. */
export function argumentsText(value: unknown): string {
  if (value === undefined || value === null) return ''
  return typeof value === 'string' ? value : JSON.stringify(value)
}
