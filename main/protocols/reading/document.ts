import { ModelbayError } from '#shared/errors.ts'
import { type JsonLimits, parseBounded } from './bounded-json.ts'
import { isWebPage, statusIn, classifyText } from './classify.ts'
import type { JsonObject } from '#shared/json.ts'
import { object, objects, string } from './loose.ts'

/** What an endpoint sent instead of a reply. Unless `classified` is set, `classify` decides which error it is. */
export class UpstreamFailure extends Error {
  readonly body: unknown
  readonly classified: ModelbayError | undefined

  constructor(body: unknown, classified?: ModelbayError) {
    super('The endpoint sent no reply')
    this.body = body
    this.classified = classified
  }
}

/** The JSON of a body that is not an event stream. */
export function readDocument(text: string, broken: boolean, limits?: JsonLimits): unknown {
  if (isWebPage(text)) throw new UpstreamFailure(text)
  // Some relays end even a whole reply as they would a stream.
  const document = parseBounded(text.endsWith('[DONE]') ? text.replace(/data: ?\[DONE\]$/, '') : text, limits)
  if (document !== undefined) return document
  // The start of a document or of a frame, or nothing at all, is a reply that was cut.
  const cut = broken || /^(\{|\[\s*(\{|$))/.test(text) || ['data', 'event'].some((field) => field.startsWith(text))
  throw cut ? new ModelbayError('MODEL_STREAM_INTERRUPTED') : unexpected(text)
}

/** For a 2xx body of the wrong shape, which may still be an error in a proxy's own format. */
export function unexpected(body: unknown): UpstreamFailure {
  const isError = classifyText(body) ?? statusIn(body)
  return new UpstreamFailure(body, isError ? undefined : new ModelbayError('MODEL_INVALID_RESPONSE'))
}

export interface ListedModel {
  id: string
  /** All that the list says of it. */
  entry: JsonObject
}

export interface ModelPage {
  models: ListedModel[]
  /** The query that asks for the next page. */
  next?: Record<string, string>
}

/** OpenAI's and Anthropic's lists differ only in the name of their cursor. Some relays send the bare array. */
export function readDataPage(document: unknown, cursor: string): ModelPage | undefined {
  const page: JsonObject = Array.isArray(document) ? { data: document } : object(document)
  // Ollama with no models sends null.
  if (!Array.isArray(page.data) && !(page.object === 'list' && page.data === null)) return undefined
  const models = objects(page.data).map((entry) => ({ id: string(entry.id), entry }))
  const last = string(page.last_id) || models.at(-1)?.id
  return { models, next: page.has_more === true && last ? { [cursor]: last } : undefined }
}
