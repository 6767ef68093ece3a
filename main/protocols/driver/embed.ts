import { ModelbayError } from '#shared/errors.ts'
import { type Embedded, readEmbedded } from '../embeddings.ts'
import type { Endpoint } from './endpoint.ts'
import type { Supervision } from './exchange.ts'
import { fetchDocument } from './fetch-document.ts'

/** One request for the vectors of some texts. */
export async function embed(
  endpoint: Endpoint,
  texts: readonly string[],
  supervision: Supervision,
  dimensions?: number,
): Promise<Embedded> {
  const { protocol, model, options } = endpoint
  const format = protocol.embeddings
  if (!format) throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { api_protocol: protocol.id })
  const request = {
    url: endpoint.url('embeddings'),
    body: JSON.stringify({ ...options.extra_body, ...format.encode(texts, model, dimensions) }),
  }
  const value = await fetchDocument(
    endpoint,
    request,
    (document) => readEmbedded(format, document, texts.length),
    supervision,
  )
  if (supervision.trace) supervision.trace.usage = value.usage
  return value
}
