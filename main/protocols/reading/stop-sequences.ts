// Applies stop sequences to a reply, for an endpoint that does not.
import { ModelbayError } from '#shared/errors.ts'
import type { AssistantBlock, BlockEvent } from '#shared/neutral.ts'
import type { BodyConsumer } from './reply-reader.ts'

/** Each piece of text is searched for every sequence, on the thread that serves streams. */
const MAX_SEQUENCES = 64
const MAX_LENGTH = 1000

/** How long to read on after the sequence, since usage comes last. A longer reply is cut off, to save its tokens. */
const USAGE_WAIT_MS = 300

/** Passes a reply's events on until its text completes a sequence. Reasoning and tool calls are not searched. */
export class StopSequences {
  /** The sequence that ended the reply. */
  found: string | undefined
  readonly #sequences: readonly string[]
  readonly #emit: ((event: BlockEvent) => void) | undefined
  readonly #blocks: AssistantBlock[] = []
  /** The text block being searched. `held` may be the start of a sequence, so it has not been passed on. */
  #open: { index: number; passed: string; held: string } | undefined
  #hasCall = false
  #foundAt = Infinity

  constructor(sequences: readonly string[], emit?: (event: BlockEvent) => void) {
    if (sequences.length > MAX_SEQUENCES || sequences.some(({ length }) => length > MAX_LENGTH)) {
      const params = { max: MAX_SEQUENCES, length: MAX_LENGTH }
      throw new ModelbayError('MODEL_INVALID_REQUEST', { reason: 'too_many_stops', params })
    }
    this.#sequences = sequences
    this.#emit = emit
  }

  /** The blocks that ended before the sequence. */
  get content(): AssistantBlock[] {
    return this.#blocks.filter(Boolean)
  }

  take(event: BlockEvent): void {
    if (this.found !== undefined) return
    const open = this.#open?.index === event.index ? this.#open : undefined
    if (event.type === 'block_start') {
      // A call that has begun must be allowed to end.
      this.#hasCall ||= event.block.type === 'tool_call'
      if (event.block.type === 'text' && !this.#hasCall) this.#open = { index: event.index, passed: '', held: '' }
    } else if (event.type === 'block_end') {
      if (open?.held) this.#emit?.({ type: 'block_delta', index: open.index, delta: open.held })
      this.#blocks[event.index] = event.block
    } else if (open) return this.#search(open, open.held + event.delta)
    this.#emit?.(event)
  }

  /** Reads with `reader` until shortly after the sequence. */
  reading(reader: BodyConsumer): BodyConsumer {
    const state = (): BodyConsumer['state'] => {
      if (this.found === undefined || reader.state === 'closed') return reader.state
      return performance.now() - this.#foundAt > USAGE_WAIT_MS ? 'closed' : 'complete'
    }
    return {
      feed: (text) => reader.feed(text),
      end: (broken) => (this.found === undefined ? reader.end(broken) : undefined),
      checkResponseId: (isSafe) => reader.checkResponseId?.(isSafe),
      get progress() {
        return reader.progress
      },
      get state() {
        return state()
      },
    }
  }

  #search(open: { index: number; passed: string; held: string }, text: string): void {
    const { index } = open
    // As in generation, the sequence that is completed first wins, however the text was split.
    const [match] = this.#sequences
      .map((sequence) => ({ sequence, at: text.indexOf(sequence) }))
      .filter(({ at }) => at >= 0)
      .sort((a, b) => a.at + a.sequence.length - (b.at + b.sequence.length) || a.at - b.at)
    const end = match?.at ?? Math.min(...this.#sequences.map((sequence) => partialStart(text, sequence)))
    const delta = text.slice(0, end)
    open.passed += delta
    open.held = text.slice(end)
    if (delta !== '') this.#emit?.({ type: 'block_delta', index, delta })
    if (!match) return
    this.found = match.sequence
    this.#foundAt = performance.now()
    const block = (this.#blocks[index] = { type: 'text', text: open.passed })
    this.#emit?.({ type: 'block_end', index, block })
  }
}

/** Where `text` ends in the beginning of `sequence`, or its length if it does not. */
function partialStart(text: string, sequence: string): number {
  const first = sequence.charAt(0)
  let at = text.indexOf(first, text.length - sequence.length + 1)
  while (at >= 0 && !sequence.startsWith(text.slice(at))) at = text.indexOf(first, at + 1)
  return at < 0 ? text.length : at
}
