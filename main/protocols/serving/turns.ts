import type { AssistantBlock, InputBlock, Message, ModelRequest, UserBlock } from '#shared/neutral.ts'
import { paragraphs } from '../sending/turns.ts'
import type { DroppedFields } from './fields.ts'
import type { Attachment } from './files.ts'

const MOVED = 'The assistant attached this to its last turn:'

/** Collects a client's messages into neutral turns, merging consecutive ones of the same role. */
export class Turns {
  readonly #dropped: DroppedFields
  readonly #messages: Message[] = []
  #system: string | undefined
  /** Other vendors take no image or file from the assistant, so one waits for the next user turn. */
  #moved: Attachment[] = []

  constructor(dropped: DroppedFields) {
    this.#dropped = dropped
  }

  /** System messages at the start become the system prompt. Later ones become user text, to keep their position. */
  instruct(content: InputBlock[]): void {
    for (const block of content) {
      if (block.type !== 'text' || this.#messages.length > 0) this.user(block)
      else this.#system = paragraphs([this.#system ?? '', block.text])
    }
  }

  user(block: UserBlock): void {
    this.#placeMoved()
    const last = this.#messages.at(-1)
    if (last?.role === 'user') last.content.push(block)
    else this.#messages.push({ role: 'user', content: [block] })
  }

  assistant(block: AssistantBlock | Attachment): void {
    if (block.type === 'text' && block.text === '') return
    const last = this.#messages.at(-1)
    if (block.type === 'image' || block.type === 'file') {
      this.#dropped.add(`assistant_${block.type}`)
      this.#moved.push(block)
    } else if (last?.role === 'assistant') last.content.push(block)
    else this.#messages.push({ role: 'assistant', content: [block] })
  }

  result(tool_call_id: string, content: InputBlock[]): void {
    const notEmpty = content.filter((block) => block.type !== 'text' || block.text !== '')
    this.user({ type: 'tool_result', tool_call_id, content: notEmpty })
  }

  /** Puts a summary in place of all the turns so far. */
  replaceWith(summary: string): void {
    this.#messages.length = this.#moved.length = 0
    this.user({ type: 'text', text: summary })
  }

  finish(): Pick<ModelRequest, 'system' | 'messages'> {
    this.#placeMoved()
    const system = this.#system
    if (!system || !this.#messages.every(isBlank)) return { system, messages: this.#messages }
    // OpenAI answers instructions alone, but other vendors demand a user turn.
    this.#dropped.add('system_as_user_turn')
    return { system: undefined, messages: [{ role: 'user', content: [{ type: 'text', text: system }] }] }
  }

  #placeMoved(): void {
    if (this.#moved.length === 0) return
    for (const block of [{ type: 'text', text: MOVED } as const, ...this.#moved.splice(0)]) this.user(block)
  }
}

function isBlank({ content }: Message): boolean {
  return content.every((block) => block.type === 'text' && block.text.trim() === '')
}
