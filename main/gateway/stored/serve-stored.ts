// Retrieves, deletes and cancels a stored response, and lists its input. If an endpoint holds it, that endpoint's
// answer wins.
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import { fetchStored, resumeStream, storedRequest } from '#main/protocols/driver/stored.ts'
import { parseBounded } from '#main/protocols/reading/bounded-json.ts'
import { object } from '#main/protocols/reading/loose.ts'
import type { StoredRoute } from '#main/protocols/serving/adapter.ts'
import { badRequest } from '#main/protocols/serving/fields.ts'
import type { Found } from '#main/store/responses/types.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { CONNECT_MS } from '#shared/limits.ts'
import { holderFor } from '../models.ts'
import { MAX_BODY_BYTES } from '../read-body.ts'
import type { Services, TokenRequest } from '../request.ts'
import { chargeBackground, UNDER_WAY } from './background.ts'
import { notFound } from './errors.ts'
import { inputItemsPage } from './input-items.ts'
import { Recorder } from './recorder.ts'
import { itemIdsOf } from './turn.ts'

const DOCUMENT_MS = 60_000
/** A background response may wait in a queue for a long time. */
const STREAM_SILENCE_MS = 1_800_000
/** What a server answers that has no such response, or no such path. */
const ABSENT = new Set<unknown>([404, 405, 501])

export async function serveStored(
  services: Services,
  incoming: TokenRequest,
  route: StoredRoute,
  query: URLSearchParams,
): Promise<void> {
  const { stored } = services
  const { grant, writer } = incoming
  const { id, action } = route
  const { response: found } = await stored.find(grant, { response_id: id, item_ids: [] })
  if (!found || found === 'foreign') throw notFound('response', id)
  // It may be the token.
  query.delete('key')
  if (action === 'delete') await stored.deleteCopy(grant, id)
  if (found.holder) {
    try {
      return await relay(services, incoming, route, query, found.holder)
    } catch (thrown) {
      const error = asModelbayError(thrown)
      const isAbsent = ABSENT.has(debugRecordOf(error)?.status)
      if (!found.has_copy) throw isAbsent ? notFound('response', id, 'lost') : error
      // The copy stands in for a model that is out of service, but must not claim that the endpoint has deleted anything.
      const isUnreachable = error.code.startsWith('MODEL_CONFIG_') && action !== 'delete'
      if (!isAbsent && !isUnreachable) throw error
    }
  }
  if (action === 'cancel' || query.get('stream') === 'true') {
    throw badRequest('Only a response that was created with `background` can be cancelled or streamed again.')
  }
  const answer =
    action === 'delete'
      ? { id, object: 'response.deleted', deleted: true }
      : await readCopy(services, incoming, route, query)
  writer.json(200, JSON.stringify(answer))
}

async function readCopy(
  { stored }: Services,
  { grant, share }: TokenRequest,
  { id, action }: StoredRoute,
  query: URLSearchParams,
): Promise<JsonObject> {
  const found = (await stored.find(grant, { response_id: id, item_ids: [], max_size: MAX_BODY_BYTES })).response
  if (found === 'foreign' || !found?.items || !found.response) throw notFound('response', id)
  share.add(found.items.reduce((size, { json }) => size + json.length, 0))
  const input = found.items.map(({ json }) => json)
  const output = input.splice(input.length - found.response.outputs)
  if (action === 'input_items') return inputItemsPage(input, query)
  return { ...object(parseBounded(found.response.fields)), output: output.map((json) => parseBounded(json)) }
}

/** This is logged only where it shows what a background response cost. */
async function relay(
  services: Services,
  incoming: TokenRequest,
  route: StoredRoute,
  query: URLSearchParams,
  holder: NonNullable<Found['holder']>,
): Promise<void> {
  const { dispatcher, endpoints, stored } = services
  const { grant, adapter, writer, signal } = incoming
  const snapshot = await holderFor(dispatcher, grant, holder.model_id)
  // A new key of the same account reaches what the old one stored.
  const endpoint = (await endpoints.ofAccount(snapshot, holder.account)) ?? (await endpoints.open(snapshot))
  const request = storedRequest(endpoint, route, query)
  const recorder = new Recorder(writer)
  const trace: Trace = { stream: route.action === 'retrieve' && query.get('stream') === 'true' }
  try {
    if (trace.stream) {
      await resumeStream(endpoint, request, {
        trace,
        signal,
        limits: { connect_ms: CONNECT_MS, silence_ms: STREAM_SILENCE_MS },
        frames_to_parse: adapter.frames_to_parse,
        deliver: (frames) => recorder.queue(frames),
        onAccepted: () => writer.accepted({ keepAlive: () => '\n', fail: (failure) => adapter.streamError(failure) }),
        backpressure: () => writer.release(),
      })
      recorder.end()
    } else {
      const { text } = await fetchStored(endpoint, request, {
        trace,
        signal,
        limits: { connect_ms: CONNECT_MS, silence_ms: DOCUMENT_MS },
      })
      recorder.json(200, text || '{}')
    }
  } finally {
    const response = recorder.response(UNDER_WAY)
    await chargeBackground(services, incoming, { id: route.id, response, snapshot, trace })
    // A background response's items are seen here for the first time.
    const item_ids = itemIdsOf(response)
    if (item_ids.length > 0)
      await stored.keep(grant, { id: route.id, item_ids, source: { ...holder, is_held: true }, is_update: true })
    recorder.finish()
  }
}
