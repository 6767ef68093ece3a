import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { readAnnotations, writeCitations } from '../serving/openai-citations.ts'
import { ReplyBuilder } from './reply-builder.ts'

const PAGE = { url: 'https://tides.example/', title: 'Tides' }

function replyWith(text, cite) {
  const reply = new ReplyBuilder({ issuer: '' })
  reply.append('text', text)
  cite(reply)
  reply.finish()
  return reply.content
}

test("OpenAI's offsets keep their passage, whatever the characters", async () => {
  const points = fc.array(fc.constantFrom('a', 'b', '潮', '🌊', '𝒳'), { minLength: 1 })
  const property = fc.property(points, points, points, (before, passage, after) => {
    const text = [...before, ...passage, ...after].join('')
    const span = { start_index: before.length, end_index: before.length + passage.length }
    const [{ citations }] = replyWith(text, (reply) =>
      readAnnotations([{ type: 'url_citation', ...PAGE, ...span }], text, reply),
    )
    const [{ start_index, end_index }] = writeCitations(citations, text)
    expect(Array.from(text).slice(start_index, end_index)).toEqual(passage)
  })
  await fc.assert(property, { seed: 1 })
})

test('a page that is cited twice with the same words is placed twice', () => {
  const [{ citations }] = replyWith('At nine [1]. Or ten [1].', ({ citations }) => {
    citations.add(PAGE, '[1]')
    citations.add(PAGE, '[1]')
  })
  expect(citations.map(({ start }) => start)).toEqual([8, 20])
})

test('cited pages stand in for the sources that a search did not list, and only web pages count', () => {
  const content = replyWith('At nine.', (reply) => {
    reply.addSearch({ queries: ['tides'] })
    reply.citations.add({ url: PAGE.url, title: '' }, 'nine')
    reply.citations.add({ url: 'javascript:alert(1)', title: 'Click' }, 'nine')
  })
  expect(content.at(-1)).toEqual({ type: 'search', queries: ['tides'], sources: [{ ...PAGE, title: 'tides.example' }] })
})
