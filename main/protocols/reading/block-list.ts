import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, BlockEvent } from '#shared/neutral.ts'
import { Citations } from './citations.ts'

export type ProseType = 'text' | 'reasoning' | 'refusal'
type ProseBlock = Extract<AssistantBlock, { type: ProseType }>

/** A reply's content blocks, in the order in which they start. Emits each one's start, delta and end events. */
export class BlockList {
  onEvent: ((event: BlockEvent) => void) | undefined
  readonly citations = new Citations()
  readonly #issuer: string
  /** An unfinished tool call's slot is empty, so that it cannot be mistaken for a call without arguments. */
  readonly #blocks: (AssistantBlock | undefined)[] = []
  #prose: { index: number; block: ProseBlock } | undefined

  constructor(issuer: string, onEvent?: (event: BlockEvent) => void) {
    this.#issuer = issuer
    this.onEvent = onEvent
  }

  get content(): AssistantBlock[] {
    return this.#blocks.filter((block) => block !== undefined)
  }

  get isInProse(): boolean {
    return this.#prose !== undefined
  }

  has(type: AssistantBlock['type']): boolean {
    return this.#blocks.some((block) => block?.type === type)
  }

  start(block: AssistantBlock): number {
    const index = this.#blocks.push(undefined) - 1
    this.onEvent?.({ type: 'block_start', index, block })
    return index
  }

  delta(index: number, delta: string): void {
    if (delta !== '') this.onEvent?.({ type: 'block_delta', index, delta })
  }

  end(index: number, block: AssistantBlock): void {
    this.#blocks[index] = block
    this.onEvent?.({ type: 'block_end', index, block })
  }

  /** Continues the open block of this type, or starts one. */
  appendProse(type: ProseType, piece: string): void {
    if (piece === '') return
    const { index, block } = this.#openProse(type)
    block.text += piece
    this.delta(index, piece)
  }

  annotateProse(type: ProseType, data: JsonObject): void {
    const { block } = this.#openProse(type)
    block.native = { issuer: this.#issuer, data: { ...block.native?.data, ...data } }
  }

  endProse(): void {
    if (!this.#prose) return
    const { index, block } = this.#prose
    const citations = block.type === 'text' && this.citations.placeIn(block.text)
    this.end(index, citations ? { ...block, citations } : block)
    this.#prose = undefined
  }

  #openProse(type: ProseType): { index: number; block: ProseBlock } {
    if (this.#prose?.block.type === type) return this.#prose
    this.endProse()
    const block: ProseBlock = { type, text: '' }
    const index = this.start({ ...block })
    if (type === 'reasoning') block.native = { issuer: this.#issuer, data: {} }
    this.#blocks[index] = block
    return (this.#prose = { index, block })
  }
}
