import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from './loose.ts'

export interface ModelPage {
  ids: string[]
  /** The query that asks for the next page. */
  next?: Record<string, string>
}

/** OpenAI's and Anthropic's lists differ only in the name of their cursor. Some relays send the bare array. */
export function readDataPage(document: unknown, cursor: string): ModelPage | undefined {
  const page: JsonObject = Array.isArray(document) ? { data: document } : object(document)
  // Ollama with no models sends null.
  if (!Array.isArray(page.data) && !(page.object === 'list' && page.data === null)) return undefined
  const ids = objects(page.data).map(({ id }) => string(id))
  const last = string(page.last_id) || ids.at(-1)
  return { ids, next: page.has_more === true && last ? { [cursor]: last } : undefined }
}
