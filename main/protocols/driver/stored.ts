// Requests about what a Responses endpoint stores. Their replies are relayed as they come.
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { readOpenaiBilling } from '../reading/billing.ts'
import { errorIn } from '../reading/classify.ts'
import { readDocument, unexpected, UpstreamFailure } from '../reading/document.ts'
import { object, objects } from '../reading/loose.ts'
import { RelayReader } from '../reading/relay-reader.ts'
import { ReplyBuilder } from '../reading/reply-builder.ts'
import { ReplyReader } from '../reading/reply-reader.ts'
import { readUsage } from '../responses/mappings.ts'
import { isSearch } from '../responses/web-search.ts'
import { estimateJson } from '../sending/estimate-tokens.ts'
import type { StoredRoute } from '../serving/adapter.ts'
import type { Endpoint } from './endpoint.ts'
import { exchange, type OutgoingRequest, type RequestControl, type Trace } from './exchange.ts'

const REQUESTS = {
  retrieve: { method: 'GET', path: '' },
  delete: { method: 'DELETE', path: '' },
  cancel: { method: 'POST', path: '/cancel' },
  input_items: { method: 'GET', path: '/input_items' },
} as const

function urlUnder(endpoint: Endpoint, path: string, query: Iterable<[string, string]> = []): URL {
  const url = new URL(endpoint.url('generate'))
  url.pathname += path
  // The Base URL's own query is the user's, and no client may change it.
  const fixed = new Set(url.searchParams.keys())
  for (const [name, value] of query) if (!fixed.has(name)) url.searchParams.append(name, value)
  return url
}

export function storedRequest(
  endpoint: Endpoint,
  { id, action }: StoredRoute,
  query: Iterable<[string, string]>,
): OutgoingRequest {
  const { method, path } = REQUESTS[action]
  return { method, url: urlUnder(endpoint, `/${encodeURIComponent(id)}${path}`, query) }
}

/** A stored response that has failed is returned like any other, though it holds an error. */
export async function fetchStored(
  endpoint: Endpoint,
  request: OutgoingRequest,
  control: RequestControl,
): Promise<{ text: string; document: JsonObject }> {
  let text = ''
  let document: unknown
  const end = (broken: boolean): void => {
    if (request.method === 'DELETE' && text === '') return
    document = readDocument(text.trim(), broken)
    if (!isObject(document)) throw unexpected(document)
    const error = document.id === undefined && errorIn(document)
    if (error) throw new UpstreamFailure(error)
  }
  await exchange(endpoint, request, { state: 'open', progress: 0, feed: (piece) => (text += piece), end }, control)
  return { text, document: object(document) }
}

/** Relays a background response's events in whole frames. Throws if the stream is cut, or the response fails. */
export async function resumeStream(
  endpoint: Endpoint,
  request: OutgoingRequest,
  {
    frames_to_parse,
    deliver,
    ...control
  }: RequestControl & { frames_to_parse: RegExp; deliver: (frames: string) => void },
): Promise<void> {
  const reader = new ReplyReader(endpoint.protocol.reply, new ReplyBuilder({ issuer: '' }))
  const relay = new RelayReader(reader, frames_to_parse, deliver)
  await exchange(endpoint, request, relay, control)
  if (!relay.relayed) throw new ModelbayError('MODEL_INVALID_RESPONSE')
}

export async function compactConversation(
  endpoint: Endpoint,
  body: JsonObject,
  control: RequestControl,
): Promise<string> {
  const request = { url: urlUnder(endpoint, '/compact'), body: JSON.stringify(body) }
  const { text, document } = await fetchStored(endpoint, request, control)
  if (control.trace) traceResponse(control.trace, document)
  return text
}

/** Notes what pricing needs of a response that no reader has read. */
export function traceResponse(trace: Trace, { usage, service_tier, output }: JsonObject): void {
  trace.usage = readUsage(object(usage))
  trace.billing = readOpenaiBilling(object(usage), service_tier)
  trace.billing.searches ??= objects(output).filter((item) => isSearch(item) && item.status !== 'failed').length
  trace.estimateOutput = () => estimateJson(JSON.stringify(objects(output)))
}
