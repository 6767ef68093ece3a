import { describe, expect, it } from 'vitest'
import { useBay, workspace } from '#e2e/support/contract-server/bay.ts'
import { embeddingOf, PROTOCOL_IDS } from '#e2e/support/contract-server/index.ts'
import { modelAt } from '#e2e/support/index.ts'

const bay = useBay()
const kind = 'embedding'
const embed = ({ id }: { id: string }, texts: string[]) =>
  bay.core.app.client.embed({ workspace, model: { id } }, texts)

describe.each(PROTOCOL_IDS.filter((id) => id !== 'anthropic_messages'))('embeddings on %s', (protocol) => {
  const isGemini = protocol === 'gemini_generate_content'
  const replyOf = (...vectors: unknown[]) => {
    const data = vectors.map((embedding, index) => ({ index, embedding }))
    return { chunks: [JSON.stringify(isGemini ? { embeddings: vectors.map((values) => ({ values })) } : { data })] }
  }

  it('come in the order of the texts, with usage where it is reported', async () => {
    const texts = ['apple', '火车 🚂']
    const { embeddings, usage } = await embed(await bay.add(protocol, { kind }), texts)
    expect(embeddings).toEqual(texts.map(embeddingOf))
    expect(usage.input_tokens).toBe(isGemini ? null : 2)
    expect(bay.lastBody().encoding_format).toBe(isGemini ? undefined : 'float')
  })

  it('are fetched in batches that the vendor accepts', async () => {
    const texts = Array.from({ length: 2049 }, (_, at) => `text ${at}`)
    expect((await embed(await bay.add(protocol, { kind }), texts)).embeddings).toEqual(texts.map(embeddingOf))
  })

  it.each([
    ['too few', [[1, 2]]],
    [
      'not numbers',
      [
        [1, 2],
        ['1', null],
      ],
    ],
    ['empty', [[], []]],
  ])('are refused when %s', async (_fault, vectors) => {
    const model = await bay.add(protocol, { kind })
    bay.server.respond(() => replyOf(...vectors))
    await expect(embed(model, ['a', 'b'])).rejects.toMatchObject({ code: 'MODEL_INVALID_RESPONSE' })
  })

  it('are not asked for without a text', async () => {
    const model = await bay.add(protocol, { kind })
    for (const texts of [[], ['a', '']])
      await expect(embed(model, texts)).rejects.toMatchObject({ code: 'MODEL_INVALID_REQUEST' })
    expect(bay.server.requests).toEqual([])
  })

  it('fail their probe on an endpoint that only chats', async () => {
    bay.server.respond(() => ({ answer: { text: 'Hello' } }))
    await expect(bay.add(protocol, { kind })).rejects.toThrow('MODEL_INVALID_RESPONSE')
  })
})

it('orders vectors by their index', async () => {
  const model = await bay.add('openai_chat_completions', { kind })
  bay.server.script({
    chunks: [
      JSON.stringify({
        data: [
          { index: 1, embedding: [2] },
          { index: 0, embedding: [1] },
        ],
      }),
    ],
  })
  expect((await embed(model, ['a', 'b'])).embeddings).toEqual([[1], [2]])
})

it('has no embedding models on Anthropic', async () => {
  const created = bay.core.app.models.create(workspace, modelAt(bay.server, 'anthropic_messages', { kind }))
  await expect(created).rejects.toMatchObject({ code: 'MODEL_FEATURE_UNSUPPORTED' })
})
