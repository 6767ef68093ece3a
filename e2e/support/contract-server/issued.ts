// What a vendor takes back only if it gave it out itself.
import type { JsonObject } from '#shared/json.ts'
import { encodeBody, type ProtocolId } from './encode.ts'
import type { Scripted } from './play.ts'
import { objectsIn, type VendorError } from './vendor.ts'

/** https://ai.google.dev/gemini-api/docs/thought-signatures#faqs */
const PLACEHOLDERS = new Set<unknown>(['skip_thought_signature_validator', 'context_engineering_is_the_way_to_go'])
const MAX_CHAT_ID = 40
const REMEMBERED_REPLIES = 200

/** The replies that held this value. */
type Sources = (value: unknown) => string[]

const FAULTS: Record<ProtocolId, (body: JsonObject, sources: Sources) => string | false> = {
  openai_chat_completions: ({ messages }, sources) =>
    objectsIn(messages).some(
      ({ type, id }) => type === 'function' && String(id).length > MAX_CHAT_ID && sources(id).length === 0,
    ) && `Invalid 'tool_calls[].id': string too long. Expected a string with maximum length ${MAX_CHAT_ID}.`,

  openai_responses({ input, store }, sources) {
    const items = objectsIn(input).filter(({ type }) => type === 'reasoning')
    if (store === false && items.some((item) => !item.encrypted_content && !item.content)) {
      return 'Item not found. Items are not persisted when `store` is set to false.'
    }
    return (
      items.some(({ encrypted_content }) => encrypted_content && sources(encrypted_content).length === 0) &&
      'The encrypted content could not be verified.'
    )
  },

  anthropic_messages: ({ messages }, sources) =>
    objectsIn(messages).some(
      ({ type, signature, data }) =>
        (type === 'thinking' || type === 'redacted_thinking') && sources(signature ?? data).length === 0,
    ) && 'Invalid `signature` in `thinking` block',

  gemini_generate_content({ contents }, sources) {
    const signatures = objectsIn(contents).flatMap(({ thoughtSignature }) => thoughtSignature ?? [])
    if (signatures.some((sent) => !PLACEHOLDERS.has(sent) && sources(sent).length === 0)) {
      return 'Corrupted thought signature.'
    }
    // Only the current turn is examined, and in each of its steps only the first call.
    const turns = contents as { role: string; parts: JsonObject[] }[]
    const asked = turns.findLastIndex(({ role, parts }) => role === 'user' && !parts.some((p) => p.functionResponse))
    const unsigned = turns
      .slice(asked + 1)
      .flatMap(({ parts }) => parts.filter((part) => part.functionCall).slice(0, 1))
      .filter((part) => !part.thoughtSignature)
      .map((part) => part.functionCall as JsonObject)
    const cameUnsigned = ({ id, name }: JsonObject): boolean =>
      sources(id ?? name).some((reply) => !reply.includes('thoughtSignature'))
    return !unsigned.every(cameUnsigned) && 'Function call is missing a thought_signature in functionCall parts.'
  },
}

export class Issued {
  #replies: { protocol: ProtocolId; reply: Scripted }[] = []

  note(protocol: ProtocolId, reply: Scripted): void {
    if (!reply.answer && !reply.chunks) return
    this.#replies = [...this.#replies.slice(1 - REMEMBERED_REPLIES), { protocol, reply }]
  }

  /** Takes a body whose shape has been checked. */
  check(protocol: ProtocolId, body: JsonObject): VendorError | undefined {
    const message = FAULTS[protocol](body, (value) =>
      this.#replies
        .filter((sent) => sent.protocol === protocol)
        .map(({ reply }) => bytesOf(protocol, reply))
        .filter((bytes) => bytes.includes(JSON.stringify(value))),
    )
    return message ? { status: 400, message } : undefined
  }
}

function bytesOf(protocol: ProtocolId, { chunks, answer = {} }: Scripted): string {
  if (!chunks) return encodeBody(protocol, answer)
  const written = chunks.filter((chunk) => typeof chunk === 'string' || chunk instanceof Uint8Array)
  return Buffer.concat(written.map((chunk) => Buffer.from(chunk))).toString()
}
