import { parseBounded } from '#main/protocols/reading/bounded-json.ts'
import { object } from '#main/protocols/reading/loose.ts'
import { asOneOf, badRequest } from '#main/protocols/serving/fields.ts'
import type { JsonObject } from '#shared/json.ts'

const USUAL_LIMIT = 20
const MAX_LIMIT = 100

/** One page of a response's input, newest first unless the query says otherwise. `input` has each item's JSON. */
export function inputItemsPage(input: string[], query: URLSearchParams): JsonObject {
  const limit = Number(query.get('limit') ?? USUAL_LIMIT)
  if (!Number.isInteger(limit) || limit < 1 || limit > MAX_LIMIT)
    throw badRequest(`limit must be from 1 to ${MAX_LIMIT}`)
  const items = input.map((json, position) => listed(object(parseBounded(json)), position))
  if (asOneOf(query.get('order') ?? 'desc', 'order', ['asc', 'desc']) === 'desc') items.reverse()
  const after = query.get('after')
  // An id that is there twice counts as the later one, so that paging ends.
  const start = items.findLastIndex(({ id }) => id === after) + 1
  if (after !== null && start === 0) throw badRequest('after must be the id of an item in this list')
  const data = items.slice(start, start + limit)
  return {
    object: 'list',
    data,
    first_id: data[0]?.id ?? null,
    last_id: data.at(-1)?.id ?? null,
    has_more: start + limit < items.length,
  }
}

/** In a list, every item has an id and a type, and a message has parts. */
function listed(item: JsonObject, position: number): JsonObject {
  const { id, type, role, content } = item
  const parts = typeof content === 'string' && [
    { type: role === 'assistant' ? 'output_text' : 'input_text', text: content },
  ]
  return { ...item, id: id ?? `item_${position}`, type: type ?? 'message', content: parts || content }
}
