import type { OpenAI } from 'openai'
import type { JsonObject } from '#shared/json.ts'
import { unknownUsage, type Usage } from '#shared/neutral.ts'
import { count, object, objects } from './reading/loose.ts'

export interface Embedded {
  embeddings: number[][]
  usage: Usage
}

/** What a text is embedded for, in the words of Gemini, which alone takes it. */
export interface EmbeddingTask {
  taskType?: string
  title?: string
}

export interface EmbeddingSettings {
  dimensions?: number
  /** One for each text. */
  tasks?: readonly EmbeddingTask[]
}

/** How a protocol embeds texts. */
export interface EmbeddingFormat {
  /** The most texts that one request takes. */
  batch_size: number
  takes_tasks?: true
  write(texts: readonly string[], model: string, settings: EmbeddingSettings): JsonObject
  /** Returns the unvalidated vectors, in the order of the texts, and the number of input tokens. */
  read(document: JsonObject): { vectors: unknown[]; tokens: number | null }
}

/** Returns undefined unless there is one valid vector for each text. */
export function readEmbedded(format: EmbeddingFormat, document: unknown, expected: number): Embedded | undefined {
  const { vectors, tokens } = format.read(object(document))
  if (vectors.length !== expected || !vectors.every(isVector)) return undefined
  return { embeddings: vectors, usage: { ...unknownUsage(), input_tokens: tokens, total_tokens: tokens } }
}

function isVector(value: unknown): value is number[] {
  return Array.isArray(value) && value.length > 0 && value.every(Number.isFinite)
}

export const OPENAI_EMBEDDINGS: EmbeddingFormat = {
  batch_size: 2048,
  write: (texts, model, { dimensions }) =>
    ({
      model,
      input: [...texts],
      encoding_format: 'float',
      ...(dimensions && { dimensions }),
    }) satisfies OpenAI.EmbeddingCreateParams,
  read: ({ data, usage }) => ({
    vectors: objects(data)
      .sort((a, b) => (count(a.index) ?? 0) - (count(b.index) ?? 0))
      .map(({ embedding }) => embedding),
    tokens: count(object(usage).prompt_tokens ?? object(usage).total_tokens),
  }),
}
