// A stream may send the same text up to four times (as deltas, and at the end of the part, the item and the response),
// or skip any of those. So each item tracks how much has been delivered, and only the rest counts as new.
import { isObject, type JsonObject } from '#shared/json.ts'
import { readOpenaiBilling } from '../reading/billing.ts'
import type { ProseType } from '../reading/block-list.ts'
import { object, objects, string } from '../reading/loose.ts'
import { argumentsText, type CallDraft, type ReplyBuilder } from '../reading/reply-builder.ts'
import type { PayloadReader } from '../reading/reply-reader.ts'
import { readAnnotations } from '../serving/openai-citations.ts'
import { ENDINGS, readUsage } from './mappings.ts'
import { readSearch } from './web-search.ts'

interface Item {
  type: string
  /** The length delivered so far, by part. */
  delivered: Map<string, number>
  call?: CallDraft
  done?: boolean
}

/** The kinds of part, by the name that their events and their items share. */
const PARTS = new Map<unknown, { item: string; prose: ProseType }>([
  ['output_text', { item: 'message', prose: 'text' }],
  ['refusal', { item: 'message', prose: 'refusal' }],
  ['reasoning_summary_text', { item: 'reasoning', prose: 'reasoning' }],
  ['reasoning_text', { item: 'reasoning', prose: 'reasoning' }],
])

const TERMINAL_EVENTS = new Set(['response.completed', 'response.incomplete', 'response.done'])

export function recognises(payload: JsonObject): boolean {
  return string(payload.type).startsWith('response.') || payload.object === 'response' || Array.isArray(payload.output)
}

function holdsImage({ type, result, outputs }: JsonObject): boolean {
  return type === 'image_generation_call' ? Boolean(result) : objects(outputs).some((output) => output.type === 'image')
}

export function createReader(reply: ReplyBuilder): PayloadReader {
  const items: Item[] = []
  const itemsByKey = new Map<unknown, Item>()
  let latest: Item | undefined

  /** Finds or creates the item with this id or index. Proxies may omit either, or send a new id with every event. */
  function itemAt(type: string, id: unknown, index: unknown, opens = false): Item {
    const unlabelled = !opens && id === undefined && index === undefined
    const candidates = [itemsByKey.get(id), opens ? undefined : itemsByKey.get(index), unlabelled ? latest : undefined]
    let item = candidates.find((candidate) => candidate?.type === type && !(opens && candidate.done))
    if (!item) items.push((item = { type, delivered: new Map() }))
    for (const key of [id, index]) if (key !== undefined && key !== '') itemsByKey.set(key, item)
    return (latest = item)
  }

  function deliver(item: Item, kind: string, place: unknown, text: string, whole: boolean): void {
    const prose = PARTS.get(kind)?.prose
    const key = `${kind} ${typeof place === 'number' ? place : 0}`
    const before = item.delivered.get(key) ?? 0
    const piece = whole ? text.slice(before) : text
    if (!prose || piece === '') return
    const newParagraph = prose === 'reasoning' && before === 0 && item.delivered.size > 0
    reply.append(prose, newParagraph ? `\n\n${piece}` : piece)
    item.delivered.set(key, before + piece.length)
  }

  function deliverCall(item: Item, fields: JsonObject, text: string, whole: boolean): void {
    const call = (item.call ??= reply.openCall(string(fields.call_id), string(fields.name)))
    if (call.name === '') Object.assign(call, { id: string(fields.call_id), name: string(fields.name) })
    reply.appendArguments(call, whole ? call.arguments.restOf(text) : text)
  }

  function finishItem(item: Item, whole: JsonObject): void {
    if (item.done) return
    item.done = true
    if (item.type === 'function_call') {
      deliverCall(item, whole, argumentsText(whole.arguments), true)
      if (item.call && whole.status !== 'incomplete') reply.endCall(item.call)
      return
    }
    if (item.type !== 'message' && item.type !== 'reasoning') {
      reply.opaque(whole, holdsImage(whole) ? 'image' : undefined)
      return readSearch(whole, reply)
    }
    objects(whole.summary).forEach((part, place) =>
      deliver(item, 'reasoning_summary_text', place, string(part.text), true),
    )
    for (const [place, part] of objects(whole.content).entries()) {
      deliver(item, string(part.type), place, string(part.text ?? part.refusal), true)
      readAnnotations(objects(part.annotations), string(part.text), reply)
    }
    if (item.type === 'reasoning' && (whole.encrypted_content || item.delivered.size > 0)) {
      reply.annotate('reasoning', { item: { ...whole, status: undefined } })
    } else if (whole.phase && item.delivered.size > 0) reply.annotate('text', { phase: whole.phase })
    reply.endProse()
  }

  function finishResponse(response: JsonObject, incomplete: boolean): void {
    const output = objects(response.output)
    const named = new Set(output.map(({ id }) => itemsByKey.get(id)))
    // If the final output's ids differ from the stream's, items of the same type are matched in order.
    const unnamed = Map.groupBy(
      items.filter((item) => !named.has(item)),
      (item) => item.type,
    )
    const seen = new Set<Item>()
    for (const whole of output) {
      const type = string(whole.type)
      const byId = itemsByKey.get(whole.id)
      const item = (byId?.type === type && !seen.has(byId) ? byId : unnamed.get(type)?.shift()) ?? {
        type,
        delivered: new Map(),
      }
      seen.add(item)
      finishItem(item, whole)
    }
    if (isObject(response.usage)) {
      reply.report(readUsage(response.usage))
      reply.billing = readOpenaiBilling(response.usage, response.service_tier)
    }
    reply.ending = incomplete ? (ENDINGS.get(object(response.incomplete_details).reason) ?? 'other') : 'stop'
    reply.closed = true
  }

  return (payload) => {
    const type = string(payload.type)
    const [, kind = '', step] = type.split('.')
    const part = PARTS.get(kind)
    const whole = step === 'done'
    if (part) {
      const text = string(whole ? (payload.text ?? payload.refusal) : payload.delta)
      const item = itemAt(part.item, payload.item_id, payload.output_index)
      deliver(item, kind, payload.summary_index ?? payload.content_index, text, whole)
    } else if (kind === 'function_call_arguments') {
      const item = itemAt('function_call', payload.item_id, payload.output_index)
      deliverCall(item, payload, string(whole ? payload.arguments : payload.delta), whole)
    } else if (kind === 'output_item') {
      const fields = object(payload.item)
      const item = itemAt(string(fields.type), fields.id, payload.output_index, !whole)
      if (whole) finishItem(item, fields)
      else if (item.type === 'function_call') deliverCall(item, fields, '', false)
    } else {
      const isEvent = type.startsWith('response.')
      const response = isEvent ? object(payload.response) : payload
      reply.response_id ??= string(response.id) || null
      reply.reported_model ??= string(response.model) || null
      // A background request is answered at once, with a response that is still queued.
      if (!isEvent && response.background === true) reply.answered = true
      const final = isEvent
        ? TERMINAL_EVENTS.has(type) && response.status !== 'cancelled'
        : !/^(queued|in_progress|cancelled)$/.test(string(response.status))
      if (final) finishResponse(response, kind === 'incomplete' || response.status === 'incomplete')
      else reply.queued = reply.answered
    }
  }
}
