import type { JsonObject } from '#shared/json.ts'
import { parseBounded } from '../reading/bounded-json.ts'
import { object, objects, string } from '../reading/loose.ts'
import { argumentsText, type CallDraft, type ReplyBuilder } from '../reading/reply-builder.ts'
import type { PayloadReader } from '../reading/reply-reader.ts'
import { ENDINGS, isThinking, readBilling, readUsage } from './mappings.ts'
import { createSearchReader, readCitations } from './web-search.ts'

/** A block that has started: its opening fields, and what has come since. */
interface OpenBlock {
  fields: JsonObject
  call?: CallDraft
  json: string
  signature: string
  /** Kept only once the block has a citation, which Anthropic sends before the text. */
  cited?: { citations: JsonObject[]; text: string }
}

export function recognises(payload: JsonObject): boolean {
  const type = string(payload.type)
  return (
    /^(message_|content_block_)/.test(type) ||
    (Array.isArray(payload.content) && (type === 'message' || 'stop_reason' in payload))
  )
}

export function createReader(reply: ReplyBuilder): PayloadReader {
  const open = new Map<unknown, OpenBlock>()
  // Counts may arrive in `message_start`, `message_delta` or both. They are merged first, since our totals add several.
  const usage: JsonObject = {}
  const readSearch = createSearchReader(reply)

  function readTotals({ stop_reason }: JsonObject, counts: unknown): void {
    for (const [name, value] of Object.entries(object(counts))) usage[name] = value ?? usage[name]
    reply.report(readUsage(usage))
    reply.billing = readBilling(usage)
    if (!string(stop_reason)) return
    for (const index of open.keys()) stop(index)
    reply.ending = ENDINGS.get(stop_reason) ?? 'other'
  }

  function start(index: unknown, fields: JsonObject): void {
    stop(index)
    const call = fields.type === 'tool_use' ? reply.openCall(string(fields.id), string(fields.name)) : undefined
    const cited = fields.citations ? { citations: objects(fields.citations), text: string(fields.text) } : undefined
    open.set(index, { fields, call, json: '', signature: string(fields.signature), cited })
    if (fields.type === 'text') reply.append('text', string(fields.text))
    if (fields.type === 'thinking') reply.append('reasoning', string(fields.thinking))
  }

  function extend(block: OpenBlock | undefined, delta: JsonObject): void {
    reply.append('text', string(delta.text))
    reply.append('reasoning', string(delta.thinking))
    if (!block) return
    if (delta.type === 'compaction_delta') block.fields = { ...block.fields, ...delta, type: block.fields.type }
    block.signature += string(delta.signature)
    if (delta.citation) (block.cited ??= { citations: [], text: '' }).citations.push(object(delta.citation))
    if (block.cited) block.cited.text += string(delta.text)
    if (block.call) reply.appendArguments(block.call, string(delta.partial_json))
    else block.json += string(delta.partial_json)
  }

  function stop(index: unknown): void {
    const block = open.get(index)
    if (!block) return
    open.delete(index)
    const { fields, call, json, signature, cited } = block
    if (call) {
      const opening = argumentsText(fields.input)
      if (call.arguments.text === '' && opening !== '{}') reply.appendArguments(call, opening)
      // A call without arguments stays open until the stop reason shows whether it was cut off.
      if (!call.arguments.isEmpty) reply.endCall(call)
    } else if (isThinking(fields)) {
      if (signature || fields.data) reply.annotate('reasoning', signature ? { signature } : { redacted: fields.data })
      reply.endProse()
    } else if (fields.type !== 'text') {
      const whole = json ? { ...fields, input: parseBounded(json) } : fields
      reply.opaque(whole)
      readSearch(whole)
    } else if (cited) readCitations(cited.citations, cited.text, reply)
  }

  function readMessage(message: JsonObject): void {
    reply.response_id ??= string(message.id) || null
    reply.reported_model ??= string(message.model) || null
    for (const fields of objects(message.content)) {
      start(0, fields)
      stop(0)
    }
  }

  return (payload) => {
    switch (payload.type) {
      case 'content_block_delta':
        return extend(open.get(payload.index), object(payload.delta))
      case 'content_block_start':
        return start(payload.index, object(payload.content_block))
      case 'content_block_stop':
        return stop(payload.index)
      case 'message_start':
        readMessage(object(payload.message))
        return readTotals({}, object(payload.message).usage)
      case 'message_delta':
        return readTotals(object(payload.delta), payload.usage)
      case 'message_stop':
        for (const index of open.keys()) stop(index)
        reply.closed = true
        return
      default:
        if (!Array.isArray(payload.content)) return
        reply.answered = true
        readMessage(payload)
        return readTotals(payload, payload.usage)
    }
  }
}
