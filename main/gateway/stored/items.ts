// The items of a Responses request, as far as stored state is concerned.
import { object, objects } from '#main/protocols/reading/loose.ts'
import { asName, optional } from '#main/protocols/serving/fields.ts'
import { isOwnItemId } from '#main/protocols/serving/openai-replies.ts'
import type { Copy, InputItem } from '#main/store/responses/types.ts'
import type { JsonObject } from '#shared/json.ts'

/** What a request needs from earlier responses. */
export interface References {
  previous: string | undefined
  /** Items that the request gives by id alone. */
  items: string[]
  /** Items that it gives itself, but which mean something only to the account that made them. */
  tied: string[]
}

/** Undefined for a request that stands alone. */
export function referencesIn({ previous_response_id, input, store }: JsonObject): References | undefined {
  const previous = optional(asName, previous_response_id === '' ? null : previous_response_id, 'previous_response_id')
  const items: string[] = []
  const tied: string[] = []
  for (const item of objects(input)) {
    if (typeof item.id !== 'string') continue
    if (isReference(item)) items.push(item.id)
    else if (item.type === 'compaction' ? store !== false : isBareReasoning(item) && !isOwnItemId(item.id))
      tied.push(item.id)
  }
  return previous !== undefined || items.length > 0 || tied.length > 0 ? { previous, items, tied } : undefined
}

/** A reference may leave out its type. */
export function isReference(item: JsonObject): item is JsonObject & { id: string } {
  return typeof item.id === 'string' && (item.type === 'item_reference' || (!item.type && !item.role))
}

/** An endpoint looks such reasoning up by its id. */
function isBareReasoning({ type, encrypted_content, content }: JsonObject): boolean {
  return type === 'reasoning' && !encrypted_content && objects(content).length === 0
}

/** Anything malformed stays as it is, for the reader or the endpoint to refuse. */
export function inputItems({ input }: JsonObject): unknown[] {
  if (typeof input === 'string') return [{ role: 'user', content: input }]
  return [input ?? []].flat()
}

/**
 * An item that an endpoint made, as it can be sent in full to one that would not find its id. Reasoning and hosted
 * tools' calls are of use only to the account that made them.
 */
export function portable(item: JsonObject, isSameAccount: boolean): JsonObject | undefined {
  if (item.role !== undefined || item.call_id !== undefined) return { ...item, id: undefined }
  return item.type === 'compaction' || (isSameAccount && !isBareReasoning(item)) ? item : undefined
}

/** The request's own instructions and tools, which a response repeats, are no part of the conversation. */
export function copyOf(body: JsonObject, response: JsonObject, previous_id: string | undefined): Copy {
  const items = inputItems(body).map(object)
  const opening =
    previous_id === undefined ? items.findIndex(({ role }) => role !== 'system' && role !== 'developer') : 0
  const input = items.map((item): InputItem => (isReference(item) ? { id: item.id } : JSON.stringify(item)))
  return {
    previous_id,
    preamble: input.splice(0, opening),
    input,
    output: objects(response.output).map((item) => JSON.stringify(item)),
    fields: JSON.stringify({ ...response, output: undefined, instructions: undefined, tools: undefined }),
  }
}
