import { expect, it } from 'vitest'
import { unknownUsage } from '#shared/neutral.ts'
import { isPromptCut } from './prompt-cut.ts'

const LONG = 'The ferry leaves the north quay at nine. '.repeat(1500)
const BASE64 = Buffer.from(LONG.repeat(4)).toString('base64')
const user = (content) => ({ role: 'user', content })
const said = (content) => ({ role: 'assistant', content })
const asking = (content) => ({ messages: [user(content)] })
const CONVERSATION = { messages: [user(LONG), said('Noted.'), user('When?')] }

function isCut(body, input_tokens, { longest_read = 0, ...usage } = {}) {
  const trace = { body, body_length: JSON.stringify(body).length, usage: { ...unknownUsage(), input_tokens, ...usage } }
  return isPromptCut(trace, longest_read)
}

it.each([
  ['one long message', asking(LONG), 3000],
  ['Chinese', asking('渡船九点离开北边的码头。'.repeat(3000)), 2048],
  ['a conversation that stops at a usual window', CONVERSATION, 2048],
  ['a long system prompt', { system: LONG, ...asking('When?') }, 2047],
  ['a Responses input', { input: LONG }, 3000],
  ['a Gemini part', { contents: [{ parts: [{ text: LONG }] }] }, 3000],
  ['a tool result', asking([{ type: 'tool_result', content: [{ type: 'text', text: LONG }] }]), 3000],
])('finds the cut in %s', (_, body, billed) => expect(isCut(body, billed)).toBe(true))

it.each([
  ['a full count', asking(LONG), 13_500],
  ['no count', asking(LONG), null],
  ['a count of zero', asking(LONG), 0],
  ['a repeated prompt of which the cache left little', asking(LONG), 12],
  ['a conversation whose start was cached', CONVERSATION, 1500],
  ['an image', asking([{ type: 'image', source: { data: BASE64 } }]), 1024],
  ['Base64 in the text', asking(BASE64), 1024],
  ['white space and rules', asking(`${' '.repeat(60)}${'-'.repeat(80)}\n`.repeat(5000)), 2048],
  ['earlier reasoning', { messages: [said([{ type: 'thinking', thinking: LONG, signature: BASE64 }])] }, 2048],
  ['reasoning in tags', { messages: [said(`<think>${LONG}</think>Nine.`), user('Why?')] }, 2048],
  ['deferred tools', { ...asking('Hi'), tools: [{ description: LONG, defer_loading: true }] }, 2048],
  ['context editing', { ...asking(LONG), context_management: { edits: [] } }, 2048],
  ['truncation that was asked for', { input: LONG, truncation: 'auto' }, 2048],
  ['a compacted history', { messages: [user(LONG), said([{ type: 'compaction' }]), user('When?')] }, 2048],
])('accuses nobody over %s', (_, body, billed) => expect(isCut(body, billed)).toBe(false))

it('allows for a cache that is reported, or that an earlier prompt can have filled', () => {
  expect(isCut(asking(LONG), 1500, { cache_read_tokens: 12_000 })).toBe(false)
  expect(isCut(asking(LONG), 1500, { longest_read: 13_000 })).toBe(false)
})
