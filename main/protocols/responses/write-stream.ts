import type { JsonObject } from '#shared/json.ts'
import type { AssistantBlock, BlockEvent, Reply, SearchBlock, ToolCallBlock } from '#shared/neutral.ts'
import type { ProseType } from '../reading/block-list.ts'
import { string } from '../reading/loose.ts'
import type { Failure, StreamWriter } from '../serving/adapter.ts'
import { StreamedArguments } from '../serving/openai-replies.ts'
import { eventFrame } from '../serving/streams.ts'
import type { FlatTools } from './flat-tools.ts'
import { writeSearch } from './web-search.ts'
import {
  startedCall,
  startedProse,
  startedResponse,
  finishedCall,
  finishedProse,
  finishedResponse,
  failedResponse,
  type Item,
  type Prose,
  prosePart,
} from './write-reply.ts'

/** What the events of a part and of its text are called, and the fields that they carry. */
const PROSE_EVENTS = {
  text: { part: 'content_part', text: 'output_text', field: 'text', fields: { content_index: 0, logprobs: [] } },
  refusal: { part: 'content_part', text: 'refusal', field: 'refusal', fields: { content_index: 0 } },
  reasoning: {
    part: 'reasoning_summary_part',
    text: 'reasoning_summary_text',
    field: 'text',
    fields: { summary_index: 0 },
  },
}

interface OpenItem {
  item: Item
  output_index: number
  /**
   * `events` is the prefix of its `delta` and `done` event names. `address` holds the fields that identify it in them.
   */
  events: string
  address: JsonObject
  /** The serialised delta frame up to its text, computed once for speed. */
  prefix: string
  arguments?: StreamedArguments
  /** Only function arguments are streamed. Other calls are written when they are complete. */
  waits?: boolean
}

export class EventWriter implements StreamWriter {
  readonly #response: JsonObject
  readonly #flatTools: FlatTools
  readonly #output: Item[] = []
  /** By block index. A text block opens no item until it has text, since it may hold only a signature. */
  readonly #blocks: (OpenItem | ProseType | undefined)[] = []
  #sequence = 0
  #ended = false

  constructor(model: string, flatTools: FlatTools, echoed?: JsonObject) {
    this.#response = startedResponse(model, echoed)
    this.#flatTools = flatTools
  }

  block(event: BlockEvent): string {
    if (event.type === 'block_start') return this.#open() + this.#start(event.index, event.block)
    const open = this.#blocks[event.index]
    if (open === undefined) return ''
    if (event.type === 'block_end') return typeof open === 'string' ? '' : this.#finish(open, event.block)
    if (typeof open === 'string') return this.#startProse(event.index, open) + this.block(event)
    return open.waits ? '' : this.#delta(open, open.arguments?.next(event.delta) ?? event.delta)
  }

  end(reply: Reply): string {
    const response = finishedResponse(this.#response, this.#output, reply)
    return this.#terminal(`response.${response.status}`, response)
  }

  /** An unfinished item is never reported done, since Codex runs a call as soon as it is. */
  fail(failure: Failure): string {
    const output = this.#output.map((item) =>
      item.status === 'in_progress' ? { ...item, status: 'incomplete' } : item,
    )
    return this.#terminal('response.failed', failedResponse(this.#response, output, failure))
  }

  keepAlive(): string {
    return this.#open() + this.#event('keepalive', {})
  }

  #event(type: string, fields: JsonObject): string {
    return eventFrame({ type, ...fields, sequence_number: this.#sequence++ })
  }

  #delta({ prefix }: OpenItem, text: string): string {
    return text && `${prefix}${JSON.stringify(text)},"sequence_number":${this.#sequence++}}\n\n`
  }

  #open(): string {
    if (this.#sequence > 0) return ''
    const fields = { response: this.#response }
    return this.#event('response.created', fields) + this.#event('response.in_progress', fields)
  }

  #terminal(type: string, response: JsonObject): string {
    if (this.#ended) return ''
    this.#ended = true
    return this.#open() + this.#event(type, { response })
  }

  #start(index: number, block: AssistantBlock): string {
    if (block.type === 'search') return this.#search(block)
    if (block.type !== 'tool_call') {
      if (block.type !== 'opaque') this.#blocks[index] = block.type
      return ''
    }
    const item = startedCall(block, this.#flatTools)
    const isFunction = item.type === 'function_call'
    const open = this.#add(index, item, isFunction ? 'function_call_arguments' : `${item.type}_input`)
    if (isFunction) open.arguments = new StreamedArguments()
    else open.waits = true
    return this.#itemEvent('added', open)
  }

  #search(search: SearchBlock): string {
    const item = writeSearch(search)
    const output_index = this.#output.push(item) - 1
    const steps = search.failed ? ['in_progress'] : ['in_progress', 'searching', 'completed']
    return [
      this.#event('response.output_item.added', { output_index, item: { ...item, status: 'in_progress' } }),
      ...steps.map((step) => this.#event(`response.web_search_call.${step}`, { output_index, item_id: item.id })),
      this.#event('response.output_item.done', { output_index, item }),
    ].join('')
  }

  #startProse(index: number, type: ProseType): string {
    const { part, text, fields } = PROSE_EVENTS[type]
    const open = this.#add(index, startedProse(type), text, fields)
    return (
      this.#itemEvent('added', open) +
      this.#event(`response.${part}.added`, {
        ...open.address,
        logprobs: undefined,
        part: prosePart({ type, text: '' }),
      })
    )
  }

  #add(index: number, item: Item, name: string, fields?: JsonObject): OpenItem {
    const output_index = this.#output.push(item) - 1
    const events = `response.${name}`
    const address = { item_id: item.id, output_index, ...fields }
    const prefix = `${eventFrame({ type: `${events}.delta`, ...address }).slice(0, -'}\n\n'.length)},"delta":`
    return (this.#blocks[index] = { item, output_index, events, address, prefix })
  }

  #itemEvent(step: 'added' | 'done', { output_index }: OpenItem): string {
    return this.#event(`response.output_item.${step}`, { output_index, item: this.#output[output_index] })
  }

  #finish(open: OpenItem, block: AssistantBlock): string {
    if (block.type === 'opaque' || block.type === 'search') return ''
    const ending = block.type === 'tool_call' ? this.#endCall(open, block) : this.#endProse(open, block)
    return ending + this.#itemEvent('done', open)
  }

  #endProse({ item, output_index, events, address }: OpenItem, prose: Prose): string {
    const { type, text } = prose
    const names = PROSE_EVENTS[type]
    const part = prosePart(prose)
    this.#output[output_index] = finishedProse(item, part)
    const annotations = (part.type === 'output_text' ? part.annotations : []).map((annotation, annotation_index) =>
      this.#event(`${events}.annotation.added`, { ...address, logprobs: undefined, annotation_index, annotation }),
    )
    return (
      annotations.join('') +
      this.#event(`${events}.done`, { ...address, [names.field]: text }) +
      this.#event(`response.${names.part}.done`, { ...address, logprobs: undefined, part })
    )
  }

  #endCall(open: OpenItem, { input }: ToolCallBlock): string {
    const { item, output_index, events, address } = open
    const rest = open.arguments?.last(input)
    const ended = (this.#output[output_index] = finishedCall(item, input, open.arguments?.text))
    if (item.type === 'tool_search_call') return ''
    const whole = open.arguments ? { name: item.name, arguments: ended.arguments } : { input: ended.input }
    return this.#delta(open, rest ?? string(ended.input)) + this.#event(`${events}.done`, { ...address, ...whole })
  }
}
