import { SCALE } from '../measure.ts'

export interface Conversation {
  system: string
  question: string
  tools: { name: string; description: string; schema: object }[]
  steps: { remark: string; id: string; tool: string; input: object; result: string }[]
}

export const AGENT_KB = 200 * SCALE
/** Ends each text. The caller counts its rounds there, so that no gateway has seen a text in an earlier round. */
export const ROUND_MARK = ' #000000'
const WORDS = `the a of to in and before after never always file test change build read write search user project
  branch error value folder module request keep check explain smallest existing because unless`.split(/\s+/)
const FOREIGN = ['naïve café', '读取配置文件', 'проверка', '— “quoted” →', '✅ 🚀']
const TOOLS = ['read', 'write', 'search', 'list', 'delete'].flatMap((verb) =>
  ['file', 'folder', 'symbol', 'task'].map((noun) => `${verb}_${noun}`),
)

/** Seeded, so that every run and every contender gets the same text. */
class Author {
  #state: number

  constructor(seed: number) {
    this.#state = 7919 * (seed + 1)
  }

  below(limit: number): number {
    this.#state = (this.#state * 48_271) % 2_147_483_647
    return this.#state % limit
  }

  pick(choices: string[]): string {
    return choices[this.below(choices.length)] ?? ''
  }

  sentence(): string {
    const words = Array.from({ length: 6 + this.below(12) }, () => this.pick(this.below(80) === 0 ? FOREIGN : WORDS))
    return `${words.join(' ')}.`
  }

  prose(sentences: number): string {
    return Array.from({ length: sentences }, () => this.sentence()).join('\n') + ROUND_MARK
  }

  code(lines: number): string {
    const line = (at: number): string =>
      this.below(5) === 0
        ? `${at}\t  // ${this.sentence()}`
        : `${at}\t  const ${this.pick(WORDS)} = await ${this.pick(TOOLS)}("${this.pick(WORDS)}\\n", ${this.below(999)})`
    return Array.from({ length: lines }, (_, at) => line(at + 1)).join('\n') + ROUND_MARK
  }
}

const sizeOf = (value: unknown): number => Buffer.byteLength(JSON.stringify(value))

export function smallConversation(seed: number): Conversation {
  const author = new Author(seed)
  return { system: author.prose(1), question: author.prose(1 + author.below(4)), tools: [], steps: [] }
}

/** A coding agent well into its task: a long system prompt, 20 tools, and tool turns up to the size wanted. */
export function agentConversation(seed: number, kilobytes = AGENT_KB): Conversation {
  const author = new Author(seed)
  const field = (type: string): object => ({ type, description: author.sentence() })
  const conversation: Conversation = {
    system: author.prose(250),
    question: author.prose(5),
    tools: TOOLS.map((name) => ({
      name,
      description: author.prose(8 + author.below(12)),
      schema: {
        type: 'object',
        properties: {
          path: field('string'),
          limit: field('integer'),
          mode: { ...field('string'), enum: ['quick', 'thorough'] },
          exclude: { ...field('array'), items: { type: 'string' } },
        },
        required: ['path'],
        additionalProperties: false,
      },
    })),
    steps: [],
  }
  for (let bytes = sizeOf(conversation); bytes < kilobytes * 1000; bytes += sizeOf(conversation.steps.at(-1))) {
    conversation.steps.push({
      remark: author.prose(1 + author.below(3)),
      id: `call_${seed}_${conversation.steps.length}_${author.below(1e9)}`,
      tool: author.pick(TOOLS),
      input: { path: `src/${author.pick(WORDS)}/${author.pick(WORDS)}.ts`, limit: author.below(500) },
      result: author.code(2 + author.below(80)),
    })
  }
  return conversation
}

/** The requests that a caller sends in turn, each about another task. */
export function unrelated(conversation: (seed: number) => Conversation): Conversation[] {
  return Array.from({ length: 16 }, (_, seed) => conversation(seed))
}

/** An agent's requests, each its last one plus a turn, from half the usual size to one and a half times. */
export function growingSession(): Conversation[] {
  const whole = agentConversation(0, 1.5 * AGENT_KB)
  const first = agentConversation(0, 0.5 * AGENT_KB).steps.length
  const requests = []
  for (let steps = first; steps <= whole.steps.length; steps += SCALE) {
    requests.push({ ...whole, steps: whole.steps.slice(0, steps) })
  }
  return requests
}

/** What must reach the endpoint unchanged, whatever the translation. */
export function textsOf({ system, question, tools, steps }: Conversation): string[] {
  return [
    system,
    question,
    ...tools.map(({ description }) => description),
    ...steps.flatMap(({ remark, result }) => [remark, result]),
  ]
}
