import type { JsonObject } from '#shared/json.ts'
import type { Embedded, EmbeddingSettings } from '../embeddings.ts'
import { count } from '../reading/loose.ts'
import { badRequest } from './fields.ts'

export interface EmbeddingsRequest extends EmbeddingSettings {
  texts: string[]
  reply(embedded: Embedded, model: string): JsonObject
}

/** Reads OpenAI's shape. */
export function readEmbeddings({ input, encoding_format, dimensions }: JsonObject): EmbeddingsRequest {
  const texts: unknown[] = [input].flat()
  if (texts.length === 0 || !texts.every((text) => typeof text === 'string'))
    throw badRequest('`input` must be a string or a list of strings.')
  const format = encoding_format ?? 'float'
  if (format !== 'float' && format !== 'base64') throw badRequest('`encoding_format` must be float or base64.')
  if (dimensions != null && !count(dimensions)) throw badRequest('`dimensions` must be a positive whole number.')
  const encode = (vector: number[]): unknown =>
    format === 'float' ? vector : Buffer.from(Float32Array.from(vector).buffer).toString('base64')
  return {
    texts,
    dimensions: count(dimensions) ?? undefined,
    reply: ({ embeddings, usage }, model) => ({
      object: 'list',
      model,
      data: embeddings.map((vector, index) => ({ object: 'embedding', index, embedding: encode(vector) })),
      usage:
        usage.input_tokens === null
          ? undefined
          : { prompt_tokens: usage.input_tokens, total_tokens: usage.input_tokens },
    }),
  }
}
