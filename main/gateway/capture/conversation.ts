// Reads a captured call with the same readers that the gateway and the driver use.
import { parseBounded } from '#main/protocols/reading/bounded-json.ts'
import { ReplyBuilder } from '#main/protocols/reading/reply-builder.ts'
import { ReplyReader } from '#main/protocols/reading/reply-reader.ts'
import type { ClientRequest } from '#main/protocols/serving/adapter.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { CapturedExchange, CapturedRequest, CaptureView } from '#shared/capture.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import type { AssistantBlock, ModelRequest } from '#shared/neutral.ts'

/** Undefined for one that was cut, or that the gateway refused as malformed. */
export function parseBody({ body }: CapturedRequest): JsonObject | undefined {
  try {
    const parsed = body.is_cut ? undefined : parseBounded(body.text)
    return isObject(parsed) ? parsed : undefined
  } catch {
    return undefined
  }
}

/** They refer to what a server has stored. The rest of such a request can still be read. */
const REFERENCES = ['previous_response_id', 'conversation', 'cachedContent']

export const referencesOf = (body: JsonObject): string[] => REFERENCES.filter((field) => body[field])

export async function readRequest(request: CapturedRequest): Promise<ClientRequest | undefined> {
  const body = parseBody(request)
  if (!body) return undefined
  const adapter = await protocolOf(request.api_protocol).loadAdapter()
  const references = referencesOf(body)
  try {
    const read = adapter.read(Object.fromEntries(Object.entries(body).filter(([field]) => !references.includes(field))))
    return { ...read, dropped: [...references, ...read.dropped] }
  } catch {
    return undefined
  }
}

/** The contents of attachments are in the raw body already. */
export function conversationOf({ system, tools, messages }: ModelRequest): CaptureView['conversation'] {
  const json = JSON.stringify({ system, tools, messages }, (key, value: unknown) =>
    key === 'source' && isObject(value) && value.media_type && value.data ? { ...value, data: '' } : value,
  )
  return JSON.parse(json) as CaptureView['conversation']
}

/** As much as had arrived. */
export function readAnswer({ request, reply }: CapturedExchange): AssistantBlock[] {
  if (!reply || reply.status >= 300) return []
  const builder = new ReplyBuilder({ issuer: '' })
  const reader = new ReplyReader(protocolOf(request.api_protocol).reply, builder)
  try {
    reader.feed(reply.body.text)
    reader.end(false)
    builder.finish()
  } catch {
    // The call log says why the reply broke off.
  }
  return builder.content
}
