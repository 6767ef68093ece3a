import type { Target } from '#main/client/dispatcher.ts'
import { embedInBatches } from '#main/client/embedding.ts'
import type { RequestToFit } from '#main/client/fitting/route-fit.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { countTokens } from '#main/protocols/driver/documents.ts'
import { estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import { latestIssuer } from '#main/protocols/sending/history.ts'
import type { ClientRequest } from '#main/protocols/serving/adapter.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS } from '#shared/limits.ts'
import { candidatesFor, isPassedOn, modelsNamed, searchersFor } from './models.ts'
import { passOn, requestToPassOn } from './pass-on.ts'
import type { GatewayRequest, Services } from './request.ts'
import { headerValue, MODEL_HEADER } from './response-writer.ts'
import type { Routing } from './stored/history.ts'
import { type StoredTurn, storedTurn } from './stored/turn.ts'
import { readForTranslation, restoreHistory, translate } from './translate.ts'

const COUNT_MS = 10_000

export async function generate(services: Services, incoming: GatewayRequest): Promise<void> {
  const { dispatcher } = services
  const { target, candidates } = await (incoming.adapter.onlySearches(incoming.body)
    ? searchersFor(dispatcher, incoming)
    : candidatesFor(dispatcher, incoming, 'chat'))
  const turn = storedTurn(services, incoming)
  if (!turn) return callModels(services, incoming, target, { candidates })
  try {
    await callModels(services, incoming, target, await turn.route(candidates), turn)
  } finally {
    await turn.finish()
  }
}

/** Each member of a route is served in its own way, so one request may be passed on and then translated. */
async function callModels(
  services: Services,
  incoming: GatewayRequest,
  target: Target,
  routing: Routing,
  turn?: StoredTurn,
): Promise<void> {
  const passesOn = (snapshot: ModelSnapshot): boolean => isPassedOn(incoming, snapshot)
  let { candidates, issuer } = routing
  let whole = incoming
  let parsed: ClientRequest | undefined
  try {
    if (!candidates.every(passesOn)) {
      if (turn) whole = await turn.requestFor()
      parsed = await restoreHistory(services, whole, readForTranslation(whole))
    }
  } catch (error) {
    // What cannot be translated may still go to the members of the client's own protocol.
    candidates = candidates.filter(passesOn)
    if (candidates.length === 0) throw error
  }
  if (candidates.some(({ key_count }) => key_count > 1)) {
    issuer ??=
      parsed && candidates[0] && !passesOn(candidates[0])
        ? latestIssuer(parsed.request.messages)
        : services.signatures.latestIssuerIn(incoming.body)
  }
  const plan = {
    signal: incoming.signal,
    once: true,
    asked_for: incoming.model,
    onCall: incoming.onCall,
    tap: incoming.tap,
    request: requestToFit(whole, parsed),
    issuer,
    pinned: routing.pinned,
  }
  await services.dispatcher.call(target, candidates, plan, async (call) => {
    const { error } = await call.send((attempt) => {
      if (parsed && !passesOn(attempt.snapshot)) return translate(services, whole, parsed, attempt)
      return turn
        ? turn.passOn(attempt, (sent) => passOn(services, sent, attempt))
        : passOn(services, incoming, attempt)
    })
    if (error) throw error
  })
}

function requestToFit({ adapter, body, headers }: GatewayRequest, parsed: ClientRequest | undefined): RequestToFit {
  if (parsed) return { read: () => parsed.request }
  return {
    bytes: headers['content-encoding'] ? undefined : Number(headers['content-length'] ?? Infinity),
    read() {
      try {
        return adapter.read(body).request
      } catch {
        // The endpoint may know what we do not, and the request is passed on as it is.
        return undefined
      }
    },
  }
}

/** Asks the endpoint to count if it can, and otherwise estimates. A response header says which. */
export async function count(services: Services, outer: GatewayRequest): Promise<void> {
  const { dispatcher, endpoints } = services
  const { adapter, signal, writer } = outer
  if (!adapter.counting) throw new ModelbayError('GATEWAY_PATH_UNKNOWN')
  const incoming = { ...outer, body: adapter.counting.unwrap(outer.body) }
  const all = await modelsNamed(dispatcher, incoming, 'chat')
  const turn = storedTurn(services, incoming, { keeps: false })
  const {
    candidates: [snapshot],
    issuer,
  }: Routing = (await turn?.route(all)) ?? { candidates: all }
  const read = async (): Promise<ClientRequest> => adapter.read(((await turn?.requestFor()) ?? incoming).body)
  let counted: number | undefined
  if (snapshot && protocolOf(snapshot.api_protocol).counting) {
    const endpoint = await endpoints.open(snapshot, issuer ? Math.max(0, await endpoints.keyOf(snapshot, issuer)) : 0)
    const limits = { connect_ms: CONNECT_MS, silence_ms: COUNT_MS, total_ms: COUNT_MS }
    const fitter = dispatcher.fitterFor(snapshot)
    const target = { endpoint, fitter, control: { limits, signal } }
    const { body } =
      snapshot.api_protocol === incoming.api_protocol
        ? await requestToPassOn(services, (await turn?.requestFor(endpoint)) ?? incoming, target)
        : await fitter.write((await restoreHistory(services, incoming, await read())).request, target, false)
    // Many compatible servers lack this path, and an agent is better off with an estimate than with an error.
    counted = await countTokens(endpoint, body, target.control).catch(() => undefined)
  }
  const tokens = counted ?? estimateTokens((await read()).request)
  writer.json(200, JSON.stringify(adapter.counting.answer(tokens)), {
    'x-modelbay-count': counted === undefined ? 'estimate' : 'exact',
    ...(snapshot && { [MODEL_HEADER]: headerValue(snapshot.name) }),
  })
}

export async function embed({ dispatcher }: Services, incoming: GatewayRequest): Promise<void> {
  const parsed = incoming.adapter.readEmbeddings?.(incoming.body)
  if (!parsed) throw new ModelbayError('GATEWAY_PATH_UNKNOWN')
  const { target, candidates } = await candidatesFor(dispatcher, incoming, 'embedding')
  const embedded = await embedInBatches(
    dispatcher,
    target,
    candidates,
    parsed.texts,
    { signal: incoming.signal, once: true, asked_for: incoming.model, onCall: incoming.onCall, tap: incoming.tap },
    parsed,
  )
  incoming.writer.json(200, JSON.stringify(parsed.reply(embedded, incoming.model)))
}
