import { ModelbayError } from '#shared/errors.ts'
import type { Endpoint } from './endpoint.ts'
import type { Supervision } from './exchange.ts'
import { fetchDocument } from './fetch-document.ts'

const MAX_PAGES = 500

/** Every id that an endpoint lists, in its order. A list that cannot be read to its end is a failure, not a shorter list. */
export async function listModels(endpoint: Endpoint, supervision: Supervision): Promise<string[]> {
  const { protocol } = endpoint
  const ids = new Set<string>()
  const visited = new Set<string>()
  for (let query: Record<string, string> | undefined = {}; query;) {
    const url = new URL(endpoint.url('models'))
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
    if (visited.has(url.href) || visited.size === MAX_PAGES) {
      throw new ModelbayError('MODEL_INVALID_RESPONSE', { api_protocol: protocol.id })
    }
    visited.add(url.href)
    const page = await fetchDocument(endpoint, { url }, (document) => protocol.readModels(document), supervision)
    for (const id of page.ids) if (id !== '') ids.add(id)
    query = page.next
  }
  return [...ids]
}
