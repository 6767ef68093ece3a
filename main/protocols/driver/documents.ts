// Requests whose reply is one JSON document: embeddings, token counts and model lists.
import { ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { type Embedded, type EmbeddingSettings, readEmbedded } from '../embeddings.ts'
import { statedCost } from '../reading/billing.ts'
import { errorIn } from '../reading/classify.ts'
import { type ListedModel, readDocument, unexpected, UpstreamFailure } from '../reading/document.ts'
import { object } from '../reading/loose.ts'
import { withoutOmitted } from '../sending/body.ts'
import { estimateBytes } from '../sending/estimate-tokens.ts'
import type { Endpoint } from './endpoint.ts'
import { exchange, type OutgoingRequest, type RequestControl } from './exchange.ts'
import { notingIn } from './write.ts'

/** `read` returns undefined for a document of the wrong shape, which fails the request. */
export async function fetchDocument<Value>(
  endpoint: Endpoint,
  request: OutgoingRequest,
  read: (document: unknown) => Value | undefined,
  control: RequestControl,
): Promise<Value> {
  let text = ''
  let value: Value | undefined
  const end = (broken: boolean): void => {
    const document = readDocument(text.trim(), broken, { approximate: true })
    const error = isObject(document) && errorIn(document)
    if (error) throw new UpstreamFailure(error)
    value = read(document)
    if (value === undefined) throw unexpected(document)
  }
  await exchange(endpoint, request, { state: 'open', progress: 0, feed: (piece) => (text += piece), end }, control)
  return value as Value
}

/** Embeds the texts in one request. */
export async function embed(
  endpoint: Endpoint,
  texts: readonly string[],
  control: RequestControl,
  settings: EmbeddingSettings = {},
): Promise<Embedded> {
  const { protocol, model, options } = endpoint
  const format = protocol.embeddings
  if (!format) throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { api_protocol: protocol.id })
  const body = { ...options.extra_body, ...format.write(texts, model, settings) }
  const request = {
    url: endpoint.url('embeddings'),
    body: JSON.stringify(withoutOmitted(body, options, control.trace && notingIn(control.trace))),
  }
  if (control.trace && !format.takes_tasks) {
    for (const field of ['taskType', 'title'] as const) {
      if (settings.tasks?.some((task) => task[field])) notingIn(control.trace)('dropped', field)
    }
  }
  const { trace = {} } = control
  trace.estimateInput = () => estimateBytes(Buffer.byteLength(texts.join('')))
  const read = (document: unknown): Embedded | undefined => {
    trace.billing = { stated_usd: statedCost(object(object(document).usage)) }
    return readEmbedded(format, document, texts.length)
  }
  const value = await fetchDocument(endpoint, request, read, control)
  trace.usage = value.usage
  return value
}

/** Asks the endpoint how many tokens a request holds. Returns undefined if its protocol cannot count. */
export async function countTokens(
  endpoint: Endpoint,
  body: JsonObject,
  control: RequestControl,
): Promise<number | undefined> {
  const { protocol, model } = endpoint
  const { counting } = protocol
  if (!counting) return undefined
  const request = { url: endpoint.url('count'), body: JSON.stringify(counting.write(body, model)) }
  return fetchDocument(endpoint, request, (document) => counting.read(object(document)) ?? undefined, control)
}

const MAX_PAGES = 500

/** Fetches every page of the model list. If any page fails, the whole call does: a partial list is never returned. */
export async function fetchModelList(endpoint: Endpoint, control: RequestControl): Promise<ListedModel[]> {
  const { protocol } = endpoint
  const models = new Map<string, ListedModel>()
  const visited = new Set<string>()
  for (let query: Record<string, string> | undefined = {}; query;) {
    const url = new URL(endpoint.url('models'))
    for (const [name, value] of Object.entries(query)) url.searchParams.set(name, value)
    if (visited.has(url.href) || visited.size === MAX_PAGES) {
      throw new ModelbayError('MODEL_INVALID_RESPONSE', { api_protocol: protocol.id })
    }
    visited.add(url.href)
    const page = await fetchDocument(endpoint, { url }, (document) => protocol.readModels(document), control)
    for (const model of page.models) if (model.id !== '') models.set(model.id, model)
    query = page.next
  }
  return [...models.values()]
}
