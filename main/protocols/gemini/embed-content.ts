// Serves Gemini's `embedContent`, and `batchEmbedContents`, whose body is a list of the same requests.
import type { JsonObject } from '#shared/json.ts'
import type { EmbeddingTask } from '../embeddings.ts'
import type { EmbeddingsRequest } from '../serving/embeddings.ts'
import { asCount, asObjects, asString, badRequest, optional } from '../serving/fields.ts'
import { camelCased, fieldsOf, listOf } from './spelling.ts'

export function readEmbeddings(body: JsonObject): EmbeddingsRequest {
  const batch = optional(asObjects, body.requests, 'requests')
  const requests = (batch ?? [body]).map(readOne)
  const dimensions = requests[0]?.dimensions
  if (requests.some((request) => request.dimensions !== dimensions)) {
    throw badRequest('All requests of a batch must have the same outputDimensionality')
  }
  return {
    texts: requests.map(({ text }) => text),
    dimensions,
    tasks: requests.map(({ task }) => task),
    reply({ embeddings, usage: { input_tokens } }) {
      const vectors = embeddings.map((values) => ({ values }))
      const usageMetadata = input_tokens === null ? undefined : { promptTokenCount: input_tokens }
      return batch ? { embeddings: vectors, usageMetadata } : { embedding: vectors[0], usageMetadata }
    },
  }
}

function readOne(request: JsonObject): { text: string; dimensions: number | undefined; task: EmbeddingTask } {
  const { content, embedContentConfig, ...rest } = camelCased(request)
  const config = { ...rest, ...fieldsOf(embedContentConfig, 'embedContentConfig') }
  const parts = listOf(fieldsOf(content, 'content').parts, 'content.parts')
  if (parts.some(({ text }) => typeof text !== 'string')) throw badRequest('Only text can be embedded')
  return {
    text: parts.map(({ text }) => text).join('\n'),
    dimensions: optional(asCount, config.outputDimensionality, 'outputDimensionality'),
    task: {
      taskType: optional(asString, config.taskType, 'taskType'),
      title: optional(asString, config.title, 'title'),
    },
  }
}
