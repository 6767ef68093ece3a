import { describe, expect, it } from 'vitest'
import { z } from 'zod'
import { PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { openTestApp } from '#e2e/support/index.ts'
import { DEMO_ORIGIN, isDemo } from '#shared/demo.ts'
import { type Message, textOf, userMessage } from '#shared/neutral.ts'
import { Demo } from './demo.ts'
import { exampleOf } from './example.ts'
import { pngColour } from './png-colour.ts'

const workspace = 'default'
const Trip = z.object({
  city: z.string().min(10),
  days: z.int().min(3),
  share: z.number().gt(0).lt(1),
  by: z.enum(['train', 'boat']),
  stops: z.array(z.object({ on: z.iso.date(), note: z.string().max(3).nullable() })).min(2),
})
const schema = z.toJSONSchema(Trip)

describe('the demo', () => {
  it.each(PROTOCOL_IDS)(
    'passes its test on %s, and says what it is in the language of the prompt',
    async (protocol) => {
      await using core = await openTestApp()
      await core.addInService(new Demo().model(protocol))
      const target = { workspace: 'default' }

      const english = await core.app.client.generateText(target, { messages: [userMessage('Hello')] })
      expect(textOf(english.content)).toMatch(/^Hello! I am a scripted demo .* real model\.$/)

      const deltas: string[] = []
      const chinese = await core.app.client.streamText(
        target,
        { messages: [userMessage('你好')], reasoning_effort: 'low' },
        {
          onEvent: (event) => {
            if (event.type === 'block_delta') deltas.push(event.delta)
          },
        },
      )
      expect(deltas.length).toBeGreaterThan(10)
      expect(textOf(chinese.content)).toMatch(/^你好！我是 Modelbay 内置的脚本演示.*对话。$/)
      expect(chinese.usage.output_tokens).toBe(deltas.length)
    },
  )

  it('refuses a protocol that it does not speak', () => {
    expect(() => new Demo().model('constructor')).toThrow(
      expect.objectContaining({ code: 'MODEL_PROTOCOL_UNSUPPORTED' }),
    )
  })

  it('is recognised by its whole origin alone', () => {
    const urls = [`${DEMO_ORIGIN}/v1`, `${DEMO_ORIGIN}.example.com`, `http://example.com/${DEMO_ORIGIN}`, 'nonsense']
    expect(urls.map(isDemo)).toEqual([true, false, false, false])
  })
})

describe.each(PROTOCOL_IDS)('the demo on %s', (protocol) => {
  it('lists its models', async () => {
    await using core = await openTestApp()
    const { api_protocol, base_url } = new Demo().model(protocol)
    const draft = await core.app.models.draftForListing(workspace, undefined, { api_protocol, base_url, no_key: true })
    const listed = await core.app.client.listModels(draft)
    expect(listed).toEqual([{ id: 'scripted-demo' }, { id: 'scripted-demo-embedding' }])
  })

  it('passes the optional probes', async () => {
    await using core = await openTestApp()
    const { id } = await core.addInService(new Demo().model(protocol))
    const { capabilities } = await core.app.verifier.verify(workspace, { id }, { with: ['image', 'pdf', 'tools'] })
    expect(capabilities.filter(({ success }) => success).map((probe) => probe.id)).toEqual(
      expect.arrayContaining(['image', 'pdf', 'tools']),
    )
  })

  it('reasons, writes Markdown, fills a schema, gives a title, and uses a tool', async () => {
    await using core = await openTestApp()
    await core.addInService(new Demo().model(protocol))
    const { client } = core.app
    const messages = [userMessage('Plan a trip.')]

    const tour = await client.generateText({ workspace }, { messages, reasoning_effort: 'low' })
    expect(tour.content).toMatchObject([{ type: 'reasoning' }, { text: expect.stringMatching(/## .*\| --- \|.*```/s) }])
    const unthinking = await client.generateText({ workspace }, { messages, reasoning_effort: 'none' })
    expect(unthinking.content).toMatchObject([{ type: 'text' }])
    const json = await client.generateText({ workspace }, { messages, json: { schema } })
    expect(Trip.safeParse(JSON.parse(textOf(json.content))).error).toBeUndefined()
    const title = await client.generateText({ workspace }, { system: 'Write a title for this.', messages })
    expect(textOf(title.content)).toBe('A tour of the demo')

    const tools = [
      { name: 'other', parameters: {} },
      { name: 'book', parameters: schema },
    ]
    const { content } = await client.streamText(
      { workspace },
      { messages, tools, tool_choice: { name: 'book' }, reasoning_effort: 'low' },
    )
    expect(content).toMatchObject([{ type: 'reasoning' }, { name: 'book', input: { by: 'train' } }])
    const tool_call_id = content.find((block) => block.type === 'tool_call')!.id
    const round: Message[] = [
      { role: 'assistant', content },
      { role: 'user', content: [{ type: 'tool_result', tool_call_id, content: [{ type: 'text', text: 'seat 41' }] }] },
    ]
    const last = await client.generateText({ workspace }, { messages: [...messages, ...round], tools })
    expect(textOf(last.content)).toBe('The tool answered: seat 41')
  })

  it.skipIf(protocol === 'anthropic_messages')('embeds texts that share words close together', async () => {
    await using core = await openTestApp()
    const { id } = await core.addInService({ ...new Demo().model(protocol), kind: 'embedding' })
    const { embeddings } = await core.app.client.embed({ workspace, model: { id } }, [
      'red apple',
      'green apple',
      'night train',
    ])
    const [, near, far] = embeddings.map((vector) => vector.reduce((sum, x, at) => sum + x * embeddings[0]![at]!, 0))
    expect(near).toBeGreaterThan(far!)
  })
})

it('ends the example of a schema that refers to itself', () => {
  const tree = { type: 'object', properties: { children: { type: 'array', items: { $ref: '#' } } } }
  expect(exampleOf(tree)).toEqual({ children: [{ children: [] }] })
  expect(exampleOf({ $ref: '#' })).toEqual({})
})

it('names no colour for what is not a PNG', () => {
  expect(pngColour(Buffer.from('GIF89a, and some more bytes'))).toBeUndefined()
})
