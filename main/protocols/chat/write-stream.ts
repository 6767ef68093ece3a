import type { OpenAI } from 'openai'
import type { AssistantBlock, BlockEvent, Reply, ToolCallBlock } from '#shared/neutral.ts'
import type { Failure, StreamWriter } from '../serving/adapter.ts'
import { StreamedArguments, writeError } from '../serving/openai-replies.ts'
import { dataFrame } from '../serving/streams.ts'
import { writeFinishReason, writeUsage } from './mappings.ts'
import { writeAnnotations } from './web-search.ts'
import { envelope, REASONING_MARK, type WithReasoning, writeCall } from './write-reply.ts'

export const KEEP_ALIVE = ': keep-alive\n\n'

const DELTA_FIELDS = { text: 'content', reasoning: 'reasoning_content', refusal: 'refusal' }
const AFTER_DELTA = ',"finish_reason":null}]}\n\n'
const AFTER_PROSE = `}${AFTER_DELTA}`
const AFTER_ARGUMENTS = `}}]}${AFTER_DELTA}`

/** OpenAI streams annotations too, though its SDK does not declare them. */
type Delta = WithReasoning<OpenAI.ChatCompletionChunk.Choice.Delta> & Pick<OpenAI.ChatCompletionMessage, 'annotations'>

interface Prose {
  /** The serialised chunk up to the delta's text, computed once for speed. */
  prefix: string
}

interface Call extends Prose {
  arguments: StreamedArguments
  /** Chunks that wait for an earlier call to end. */
  held: string
  ended: boolean
}

export function errorFrame(failure: Failure): string {
  return dataFrame(writeError(failure))
}

export class ChunkWriter implements StreamWriter {
  readonly #envelope: Omit<OpenAI.ChatCompletionChunk, 'choices'>
  readonly #withUsage: boolean
  readonly #beforeDelta: string
  readonly #blocks: (Prose | Call | undefined)[] = []
  readonly #calls: Call[] = []
  #callsSent = 0
  #opened = false

  constructor(model: string, withUsage: boolean) {
    this.#envelope = { ...envelope(model), object: 'chat.completion.chunk' }
    this.#withUsage = withUsage
    this.#beforeDelta = `data: ${JSON.stringify(this.#envelope).slice(0, -1)},"choices":[{"index":0,"delta":`
  }

  block(event: BlockEvent): string {
    if (event.type === 'block_start') return this.#open() + this.#start(event.index, event.block)
    const open = this.#blocks[event.index]
    if (!open) return ''
    if (event.type === 'block_delta') {
      if ('held' in open) return this.#appendArguments(open, open.arguments.next(event.delta))
      return open.prefix + JSON.stringify(event.delta) + AFTER_PROSE
    }
    const { block } = event
    if (block.type === 'reasoning' && block.text !== '') return this.#chunk(REASONING_MARK)
    if (block.type !== 'tool_call' || !('held' in open)) return ''
    open.ended = true
    return this.#appendArguments(open, open.arguments.last(block.input))
  }

  end(reply: Reply): string {
    const annotations = writeAnnotations(reply)
    const cited = annotations ? this.#chunk({ annotations }) : ''
    const choices: OpenAI.ChatCompletionChunk.Choice[] = [
      { index: 0, delta: {}, finish_reason: writeFinishReason(reply) },
    ]
    const usage = this.#withUsage && writeUsage(reply.usage)
    const counted = usage ? dataFrame({ ...this.#envelope, choices: [], usage }) : ''
    return `${this.#open()}${cited}${dataFrame({ ...this.#envelope, choices })}${counted}data: [DONE]\n\n`
  }

  fail(failure: Failure): string {
    return this.#open() + errorFrame(failure)
  }

  keepAlive(): string {
    return this.#open() + KEEP_ALIVE
  }

  #open(): string {
    if (this.#opened) return ''
    this.#opened = true
    return this.#chunk({ role: 'assistant', content: '' })
  }

  #chunk(delta: Delta): string {
    return this.#beforeDelta + JSON.stringify(delta) + AFTER_DELTA
  }

  #start(index: number, block: AssistantBlock): string {
    if (block.type === 'tool_call') return this.#startCall(index, block)
    if ('text' in block) this.#blocks[index] = { prefix: `${this.#beforeDelta}{"${DELTA_FIELDS[block.type]}":` }
    return ''
  }

  #startCall(index: number, block: ToolCallBlock): string {
    const place = this.#calls.length
    const call: Call = {
      prefix: `${this.#beforeDelta}{"tool_calls":[{"index":${place},"function":{"arguments":`,
      arguments: new StreamedArguments(),
      held: this.#chunk({ tool_calls: [{ index: place, ...writeCall(block, '') }] }),
      ended: false,
    }
    this.#blocks[index] = call
    this.#calls.push(call)
    return this.#release()
  }

  #appendArguments(call: Call, piece: string): string {
    if (piece !== '') call.held += call.prefix + JSON.stringify(piece) + AFTER_ARGUMENTS
    return this.#release()
  }

  /** Calls go out one after another, since the SDK parses each as soon as the next begins. */
  #release(): string {
    let text = ''
    for (let call = this.#calls[this.#callsSent]; call; call = this.#calls[++this.#callsSent]) {
      text += call.held
      call.held = ''
      if (!call.ended) break
    }
    return text
  }
}
