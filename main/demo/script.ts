// What the demo says, whichever protocol asked.
import { hash } from 'node:crypto'
import type { AssistantBlock, ModelRequest, ToolCallBlock, UserBlock } from '#shared/neutral.ts'
import { exampleOf } from './example.ts'
import { follow } from './instructions.ts'
import { pdfWords } from './pdf-words.ts'
import { pngColour } from './png-colour.ts'
import { CHINESE, ENGLISH } from './words.ts'

const DIMENSIONS = 64

export function answer(request: ModelRequest): AssistantBlock[] {
  const turn = request.messages.findLast((message) => message.role === 'user')?.content ?? []
  const prompt = wordsIn(turn)
  const asked = request.messages.map((message) => (message.role === 'user' ? wordsIn(message.content) : ''))
  const words = /\p{Script=Han}/u.test(asked.findLast(Boolean) ?? '') ? CHINESE : ENGLISH
  const say = (text: string): AssistantBlock[] => [{ type: 'text', text }]
  const thought: AssistantBlock[] =
    request.reasoning_effort === 'none' ? [] : [{ type: 'reasoning', text: words.thought }]

  const results = turn.filter((block) => block.type === 'tool_result')
  const call = results.length === 0 && callFor(request)
  if (call) return [...thought, call]
  if (request.json?.schema) return say(JSON.stringify(exampleOf(request.json.schema), null, 2))
  if (/^write a title/i.test(request.system || prompt)) return say(words.title)
  if (request.json || /\bJSON object\b/i.test(`${request.system} ${prompt}`)) return say('{"ok": true}')
  if (results.length > 0) {
    const quotes = results.map(
      ({ is_error, content }) => `${is_error ? words.failure : words.result} ${wordsIn(content)}`,
    )
    return say(quotes.join('\n\n'))
  }
  const file = turn.findLast((block) => block.type === 'file')
  if (file) {
    const read = 'data' in file.source && pdfWords(Buffer.from(file.source.data, 'base64'))
    return say(read ? words.pdf(read) : words.unreadableFile)
  }
  const image = turn.findLast((block) => block.type === 'image')
  if (image) {
    const colour = 'data' in image.source && pngColour(Buffer.from(image.source.data, 'base64'))
    return say(colour ? words.colour(colour) : words.unreadable)
  }
  const obeyed = follow(`${request.system ?? ''}\n${prompt}`)
  if (obeyed) return say(obeyed)
  if (/^reply with one word/i.test(prompt)) return say('ready')
  const isGreeting = /\b(hello|hi)\b|你好|招呼/i.test(prompt)
  return [...thought, ...say(isGreeting ? words.greeting : `${words.greeting}\n\n${words.tour}`)]
}

function wordsIn(blocks: UserBlock[]): string {
  return blocks.map((block) => (block.type === 'text' ? block.text : '')).join('')
}

function callFor({ tools = [], tool_choice, messages }: ModelRequest): ToolCallBlock | undefined {
  const tool = typeof tool_choice === 'object' ? tools.find(({ name }) => name === tool_choice.name) : tools[0]
  if (!tool || tool_choice === 'none') return undefined
  return { type: 'tool_call', id: `call_demo_${messages.length}`, name: tool.name, input: exampleOf(tool.parameters) }
}

/** A unit vector of word counts, so that texts which share words lie close together. */
export function embeddingOf(text: string): number[] {
  const counts = Array.from({ length: DIMENSIONS }, () => 0)
  for (const word of text.toLowerCase().match(/\p{Script=Han}|[^\s\p{Script=Han}\p{P}]+/gu) ?? [text]) {
    const slot = hash('sha256', word, 'buffer').readUInt8() % DIMENSIONS
    counts[slot] = (counts[slot] ?? 0) + 1
  }
  const length = Math.hypot(...counts)
  return counts.map((count) => count / length)
}
