import type { EmbeddingFormat } from '../embeddings.ts'
import { count, object, objects } from '../reading/loose.ts'
import { resourceName } from './mappings.ts'

export const EMBEDDINGS: EmbeddingFormat = {
  batch_size: 100,
  encode: (texts, model, dimensions) => ({
    requests: texts.map((text) => ({
      model: resourceName(model),
      content: { parts: [{ text }] },
      ...(dimensions && { outputDimensionality: dimensions }),
    })),
  }),
  read: ({ embeddings, usageMetadata }) => ({
    vectors: objects(embeddings).map(({ values }) => values),
    tokens: count(object(usageMetadata).promptTokenCount),
  }),
}
