import type { Anthropic } from '@anthropic-ai/sdk'
import { isObject, parseJson } from '#shared/json.ts'
import type { AssistantBlock, BlockEvent, OpaqueBlock, Reply, SearchBlock } from '#shared/neutral.ts'
import type { Failure, StreamWriter } from '../serving/adapter.ts'
import { eventFrame } from '../serving/streams.ts'
import { writeCitations, writeSearch } from './web-search.ts'
import { newMessage, SIGNATURE, writeError, writeStop, writeTotals } from './write-reply.ts'

export const PING = eventFrame({ type: 'ping' })
const MESSAGE_STOP = eventFrame({ type: 'message_stop' } satisfies Anthropic.MessageStopEvent)

const TEXT = { opening: { type: 'text', text: '' }, delta: '"type":"text_delta","text"' }
const THINKING = {
  opening: { type: 'thinking', thinking: '', signature: '' },
  delta: '"type":"thinking_delta","thinking"',
}
const ARGUMENTS_DELTA = '"type":"input_json_delta","partial_json"'

/** A block that the client has not yet seen the end of. */
interface Pending {
  block: Exclude<AssistantBlock, OpaqueBlock>
  /** What has arrived and is not yet sent. */
  held: string
  sent: string
  ended: boolean
  /** Once it is open, the start of each of its delta events. */
  prefix?: string
}

export function errorEvent(failure: Failure): string {
  return eventFrame(writeError(failure))
}

/** The protocol has one open block at a time, so the oldest block streams while later ones are buffered. */
export class MessagesStream implements StreamWriter {
  /** By the reply's index, oldest first. */
  readonly #pending = new Map<number, Pending>()
  #opening: string
  /** The client's index of the block that is open, or opens next. */
  #index = 0

  constructor(model: string) {
    const empty = { content: [], stop_reason: null, stop_sequence: null, usage: { input_tokens: 0, output_tokens: 0 } }
    this.#opening = eventFrame({ type: 'message_start', message: { ...newMessage(model), ...empty } })
  }

  block(event: BlockEvent): string {
    const pending = this.#pending.get(event.index)
    if (event.type === 'block_delta') {
      if (pending?.prefix && pending.sent) return this.#delta(pending, event.delta)
      if (pending) pending.held += event.delta
    } else if (event.block.type !== 'opaque') {
      if (event.type === 'block_start') this.#start(event.index, event.block)
      else if (pending) this.#end(pending, event.block)
    }
    return this.#begin() + this.#advance()
  }

  end(reply: Reply): string {
    for (const pending of this.#pending.values()) pending.ended = true
    const totals = eventFrame({ type: 'message_delta', delta: writeStop(reply), usage: writeTotals(reply) })
    return this.#begin() + this.#advance() + totals + MESSAGE_STOP
  }

  fail(failure: Failure): string {
    return this.#begin() + errorEvent(failure)
  }

  keepAlive(): string {
    return this.#begin() + PING
  }

  #begin(): string {
    const opening = this.#opening
    this.#opening = ''
    return opening
  }

  #start(index: number, block: Pending['block']): void {
    // Some protocols close their calls only when the reply ends. A call with complete arguments can be closed now.
    const [oldest] = this.#pending.values()
    if (oldest?.block.type === 'tool_call' && isObject(parseJson(oldest.sent))) oldest.ended = true
    this.#pending.set(index, { block, held: '', sent: '', ended: false })
  }

  #end(pending: Pending, block: AssistantBlock): void {
    pending.ended = true
    if (block.type === 'text') pending.block = block
    if (block.type === 'tool_call' && !pending.sent) pending.held = JSON.stringify(block.input)
  }

  #advance(): string {
    let frames = ''
    for (const [index, pending] of this.#pending) {
      const isCall = pending.block.type === 'tool_call'
      if (!pending.prefix && (isCall || pending.held)) frames += this.#open(pending)
      // Arguments in another form, such as encoded twice, wait for the call's end, which has them parsed.
      if (isCall ? /^\s*\{/.test(pending.held) : pending.held) {
        frames += this.#delta(pending, pending.held)
        pending.held = ''
      }
      if (!pending.ended) break
      if (pending.block.type === 'search') frames += this.#search(pending.block)
      if (pending.prefix) frames += this.#close(pending)
      this.#pending.delete(index)
    }
    return frames
  }

  #open(pending: Pending): string {
    const { block } = pending
    const prose = block.type === 'reasoning' ? THINKING : TEXT
    const { opening, delta } =
      block.type === 'tool_call'
        ? { opening: { type: 'tool_use', id: block.id, name: block.name, input: {} }, delta: ARGUMENTS_DELTA }
        : prose
    pending.prefix = `event: content_block_delta\ndata: {"type":"content_block_delta","index":${this.#index},"delta":{${delta}:`
    return this.#startEvent(opening)
  }

  #delta(pending: Pending, piece: string): string {
    pending.sent += piece
    return `${pending.prefix}${JSON.stringify(piece)}}}\n\n`
  }

  #close({ block }: Pending): string {
    const citations = block.type === 'text' ? writeCitations(block.citations ?? []) : []
    return this.#stop(
      block.type === 'reasoning'
        ? [{ type: 'signature_delta', signature: SIGNATURE }]
        : citations.map((citation) => ({ type: 'citations_delta', citation })),
    )
  }

  /** Claude Code reads the query from a delta, as Anthropic sends it. */
  #search(search: SearchBlock): string {
    const [call, result] = writeSearch(search)
    const query = { type: 'input_json_delta', partial_json: JSON.stringify(call.input) } as const
    return this.#startEvent({ ...call, input: {} }) + this.#stop([query]) + this.#startEvent(result) + this.#stop([])
  }

  #startEvent(content_block: object): string {
    return eventFrame({ type: 'content_block_start', index: this.#index, content_block })
  }

  /** Ends the open block, after its last deltas. */
  #stop(deltas: Anthropic.RawContentBlockDelta[]): string {
    const index = this.#index++
    const last = deltas.map((delta) => eventFrame({ type: 'content_block_delta', index, delta }))
    return last.join('') + eventFrame({ type: 'content_block_stop', index } satisfies Anthropic.ContentBlockStopEvent)
  }
}
