import { embedInBatches } from '#main/client/embedding.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { countTokens } from '#main/protocols/driver/count-tokens.ts'
import { encodeRequest } from '#main/protocols/driver/generate.ts'
import { latestIssuer } from '#main/protocols/sending/issuer.ts'
import { readEmbeddings } from '#main/protocols/serving/embeddings.ts'
import type { ClientRequest } from '#main/protocols/serving/face.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS } from '#shared/limits.ts'
import { estimateTokens } from './estimate-tokens.ts'
import { candidatesFor } from './candidates.ts'
import { bodyToPassOn, passOn } from './pass-on.ts'
import { readForTranslation, restoreHistory, translate } from './translate.ts'
import { Tuning } from './tuning.ts'
import type { Services, GatewayRequest } from './request.ts'

const COUNT_MS = 10_000

/** Each member of a route is served in its own way, so one request may be passed on and then translated. */
export async function generate(services: Services, incoming: GatewayRequest): Promise<void> {
  const { dispatcher, signatures } = services
  const { target, candidates: all } = await candidatesFor(dispatcher, incoming, 'chat')
  const isPassedOn = ({ api_protocol, options }: ModelSnapshot): boolean =>
    api_protocol === incoming.api_protocol && !options.text_tool_calls
  let candidates = all
  let asked: ClientRequest | undefined
  try {
    if (!all.every(isPassedOn)) asked = await restoreHistory(services, incoming, readForTranslation(incoming))
  } catch (error) {
    // What cannot be translated may still go to the members of the client's own protocol.
    candidates = all.filter(isPassedOn)
    if (candidates.length === 0) throw error
  }
  const tuning = new Tuning(services.lessons)
  const pooled = candidates.some(({ key_count }) => key_count > 1)
  const lastIssuer = (): string | undefined =>
    asked && candidates[0] && !isPassedOn(candidates[0])
      ? latestIssuer(asked.request.messages)
      : signatures.latestIssuerIn(incoming.body)
  const issuer = pooled ? lastIssuer() : undefined
  await dispatcher.call(target, candidates, { signal: incoming.signal, once: true, issuer }, async (call) => {
    const { error } = await call.send((attempt) =>
      asked && !isPassedOn(attempt.snapshot)
        ? translate(services, incoming, asked, tuning, attempt)
        : passOn(services, incoming, attempt),
    )
    if (error) throw error
  })
}

/** From the endpoint where it can count, and otherwise an estimate, which a header declares. */
export async function count(services: Services, outer: GatewayRequest): Promise<void> {
  const { counting } = outer.face
  if (!counting) throw new ModelbayError('GATEWAY_PATH_UNKNOWN')
  const incoming = { ...outer, body: counting.unwrap(outer.body) }
  const {
    candidates: [snapshot],
  } = await candidatesFor(services.dispatcher, incoming, 'chat')
  let counted: number | undefined
  if (snapshot && protocolOf(snapshot.api_protocol).counting) {
    const endpoint = await services.endpoints.open(snapshot)
    const body =
      snapshot.api_protocol === incoming.api_protocol
        ? bodyToPassOn(services, incoming, snapshot, endpoint)
        : encodeRequest(
            endpoint,
            (await restoreHistory(services, incoming, incoming.face.read(incoming.body))).request,
            {
              stream: false,
            },
          )
    const limits = { connect_ms: CONNECT_MS, silence_ms: COUNT_MS, total_ms: COUNT_MS }
    // Many compatible servers lack this path, and an agent is better off with an estimate than with an error.
    counted = await countTokens(endpoint, body, { limits, signal: incoming.signal }).catch(() => undefined)
  }
  const tokens = counted ?? estimateTokens(incoming.face.read(incoming.body).request)
  incoming.writer.json(200, JSON.stringify(counting.answer(tokens)), {
    'x-modelbay-count': counted === undefined ? 'estimate' : 'exact',
  })
}

export async function embed({ dispatcher }: Services, incoming: GatewayRequest): Promise<void> {
  const asked = readEmbeddings(incoming.body)
  const { target, candidates } = await candidatesFor(dispatcher, incoming, 'embedding')
  const embedded = await embedInBatches(
    dispatcher,
    target,
    candidates,
    asked.texts,
    { signal: incoming.signal, once: true },
    asked.dimensions,
  )
  incoming.writer.json(200, JSON.stringify(asked.reply(embedded, incoming.model)))
}
