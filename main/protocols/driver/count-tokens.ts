import type { JsonObject } from '#shared/json.ts'
import type { Endpoint } from './endpoint.ts'
import type { Supervision } from './exchange.ts'
import { fetchDocument } from './fetch-document.ts'
import { object } from '../reading/loose.ts'

/** The endpoint's own count for a request to generate, or undefined where its protocol has none. */
export async function countTokens(
  endpoint: Endpoint,
  body: JsonObject,
  supervision: Supervision,
): Promise<number | undefined> {
  const { protocol, model } = endpoint
  const { counting } = protocol
  if (!counting) return undefined
  const request = { url: endpoint.url('count'), body: JSON.stringify(counting.encode(body, model)) }
  return fetchDocument(endpoint, request, (document) => counting.read(object(document)) ?? undefined, supervision)
}
