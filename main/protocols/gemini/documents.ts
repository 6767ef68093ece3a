// Gemini's embeddings and its list of models.
import type { Content, EmbedContentConfig } from '@google/genai'
import { isObject } from '#shared/json.ts'
import type { EmbeddingFormat } from '../embeddings.ts'
import type { ModelPage } from '../reading/document.ts'
import { count, object, objects, string } from '../reading/loose.ts'
import { resourceName } from './mappings.ts'

type EmbedRequest = { model: string; content: Content } & Pick<
  EmbedContentConfig,
  'outputDimensionality' | 'taskType' | 'title'
>

export const EMBEDDINGS: EmbeddingFormat = {
  batch_size: 100,
  takes_tasks: true,
  write: (texts, model, { dimensions, tasks }) => ({
    requests: texts.map((text, index): EmbedRequest => ({
      model: resourceName(model),
      content: { parts: [{ text }] },
      outputDimensionality: dimensions,
      ...tasks?.[index],
    })),
  }),
  read: ({ embeddings, usageMetadata }) => ({
    vectors: objects(embeddings).map(({ values }) => values),
    tokens: count(object(usageMetadata).promptTokenCount),
  }),
}

export function readModels(page: unknown): ModelPage | undefined {
  // An empty list is left out of the page altogether.
  if (!isObject(page) || Object.keys(page).some((key) => key !== 'nextPageToken' && !Array.isArray(page.models)))
    return undefined
  const pageToken = string(page.nextPageToken)
  return {
    models: objects(page.models).map((entry) => ({ id: string(entry.name).replace(/^models\//, ''), entry })),
    next: pageToken ? { pageToken } : undefined,
  }
}
