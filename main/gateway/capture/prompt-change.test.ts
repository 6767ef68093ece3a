import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { comparePrompts, outlineOf, predecessorOf, readPrompt } from './prompt-change.ts'

const compare = (earlier, later) => comparePrompts(readPrompt(earlier), readPrompt(later))
const user = (content) => ({ role: 'user', content })
const marked = (text) => [{ text, type: 'text', cache_control: { type: 'ephemeral' } }]
const tool = (name, properties = {}) => ({ name, input_schema: { type: 'object', properties } })

test('a cache marker that moves is no change, even where it turns a string into a block', () => {
  const earlier = { system: marked('Be brief'), messages: [user(marked('One'))] }
  expect(compare(earlier, { system: 'Be brief', messages: [user('One')] })).toEqual({ kind: 'same' })
  expect(compare(earlier, { system: 'Be brief', messages: [user('One'), user(marked('Two'))] })).toEqual({
    kind: 'grew',
  })
  expect(compare(earlier, { system: 'Be brief', messages: [user([...marked('One'), ...marked('Two')])] })).toEqual({
    kind: 'grew',
  })
})

test('tools come before the system prompt, and that before the messages, whatever the body’s order', () => {
  const earlier = { messages: [user('A')], system: 'It is 14:02', tools: [tool('read'), tool('edit')] }
  const later = { messages: [user('B')], system: 'It is 14:07', tools: earlier.tools }
  expect(compare(earlier, later)).toMatchObject({ section: 'system', lead: 'It is 14:0', before: '2', after: '7' })
  expect(compare(earlier, { ...later, tools: earlier.tools.toReversed() })).toMatchObject({
    section: 'tools',
    path: 'tools[0].name',
  })
  expect(compare(earlier, { ...later, tools: [tool('read')] })).toMatchObject({ section: 'tools', after: null })
  expect(compare({ ...earlier, tools: [] }, earlier)).toMatchObject({ section: 'tools', before: null, shared: 0 })
})

test('the order of a schema’s keys is a change', () => {
  const [a, b] = [{ type: 'string' }, { type: 'string' }]
  expect(compare({ tools: [tool('t', { a, b })] }, { tools: [tool('t', { b, a })] })).toMatchObject({ kind: 'changed' })
})

test('an agent’s helper calls are passed over', () => {
  const call = (id, model, system, ...said) => ({
    id,
    outline: outlineOf(readPrompt({ system, messages: said.map(user) }), model),
  })
  const earlier = [
    call('title', 'big', 'Name it', 'Fix'),
    call('check', 'small', 'Is it safe?', 'ls'),
    call('main', 'big', 'Agent at 14:02', 'Fix', 'The file'),
  ]
  expect(predecessorOf(call('', 'big', 'Agent at 14:07', 'Fix', 'The file', 'More').outline, earlier)?.id).toBe('main')
  expect(predecessorOf(call('', 'other', 'New', 'Thing').outline, earlier)).toBeUndefined()
})

test('an edit is found in its message, and more messages are growth', async () => {
  const texts = fc.array(fc.string({ unit: 'grapheme' }), { minLength: 1 })
  await fc.assert(
    fc.property(texts, texts, fc.nat(), (said, more, pick) => {
      const at = pick % said.length
      const body = (all) => ({ contents: all.map((text) => ({ parts: [{ text }], role: 'user' })) })
      expect(compare(body(said), body([...said, ...more]))).toEqual({ kind: 'grew' })
      expect(compare(body(said), body([...said.with(at, `${said[at]}!`), ...more]))).toMatchObject({
        path: `contents[${at}].parts[0].text`,
        before: '',
        after: '!',
      })
    }),
    { seed: 18 },
  )
})
