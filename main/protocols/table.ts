import type { ProtocolInfo } from '#shared/catalog.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { chat } from './chat/protocol.ts'
import { gemini } from './gemini/protocol.ts'
import { messages } from './messages/protocol.ts'
import { RESHAPES } from './options/common-options.ts'
import type { Protocol } from './protocol.ts'
import { responses } from './responses/protocol.ts'

export const PROTOCOLS: readonly Protocol[] = [chat, responses, messages, gemini]

export function findProtocol(id: string): Protocol | undefined {
  return PROTOCOLS.find((protocol) => protocol.id === id)
}

export function protocolOf(id: string): Protocol {
  const protocol = findProtocol(id)
  if (!protocol) throw new ModelbayError('MODEL_PROTOCOL_UNSUPPORTED', { field: 'api_protocol' })
  return protocol
}

/** The label of the protocol whose replies have this shape. */
export function identifyProtocol(payload: JsonObject): string | undefined {
  return PROTOCOLS.find(({ reply }) => reply.recognises(payload))?.label
}

export function describeProtocols(): ProtocolInfo[] {
  return PROTOCOLS.map(({ id, label, example_base_url, max_temperature, embeddings, options }) => ({
    id,
    label,
    example_base_url,
    max_temperature,
    kinds: embeddings ? ['chat', 'embedding'] : ['chat'],
    options: Object.entries(options).map(([key, { control }]) => ({ key, control, reshapes: RESHAPES.has(key) })),
  }))
}
