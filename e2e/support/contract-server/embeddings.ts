// https://platform.openai.com/docs/api-reference/embeddings and https://ai.google.dev/api/embeddings
import { hash } from 'node:crypto'
import { z } from 'zod'
import { MODEL_ID } from './answer.ts'
import { type Embedder, known } from './vendor.ts'

/** The server's vector for a text. Each number is exact as a 32-bit float. */
export function embeddingOf(text: string): number[] {
  return Array.from(hash('sha256', text, 'buffer').subarray(0, 8), (byte) => (byte - 128) / 128)
}

const words = z.string().min(1)

const openaiBody = z.strictObject({
  model: words,
  input: z.union([words, z.array(words).min(1).max(2048)]),
  encoding_format: z.enum(['float', 'base64']).optional(),
  ...known('dimensions user'),
})

export const openaiEmbedder: Embedder = {
  path: /^\/v1\/embeddings$/,
  body: openaiBody,
  reply(body) {
    const { input, encoding_format } = openaiBody.parse(body)
    const data = [input].flat().map((text, index) => {
      const floats = embeddingOf(text)
      const packed = Buffer.from(Float32Array.from(floats).buffer).toString('base64')
      return { object: 'embedding', index, embedding: encoding_format === 'base64' ? packed : floats }
    })
    return { object: 'list', model: MODEL_ID, data, usage: { prompt_tokens: data.length, total_tokens: data.length } }
  },
}

const geminiRequest = z.strictObject({
  model: z.string().startsWith('models/'),
  content: z.strictObject({ parts: z.array(z.strictObject({ text: words })).min(1), ...known('role') }),
  ...known('taskType title outputDimensionality'),
})
const geminiBody = z.strictObject({
  requests: z.array(geminiRequest).min(1).max(100, 'at most 100 requests can be in one batch'),
})

export const geminiEmbedder: Embedder = {
  path: /^\/v1(beta)?\/models\/[^/:]+:batchEmbedContents$/,
  body: geminiBody,
  reply: (body) => ({
    embeddings: geminiBody
      .parse(body)
      .requests.map(({ content }) => ({ values: embeddingOf(content.parts.map(({ text }) => text).join('')) })),
  }),
}
