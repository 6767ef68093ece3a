import { embedInBatches } from '#main/client/embedding.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { countTokens } from '#main/protocols/driver/documents.ts'
import { estimateTokens } from '#main/protocols/sending/estimate-tokens.ts'
import { latestIssuer } from '#main/protocols/sending/history.ts'
import type { ClientRequest } from '#main/protocols/serving/adapter.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS } from '#shared/limits.ts'
import { candidatesFor, searchersFor } from './models.ts'
import { passOn, requestToPassOn } from './pass-on.ts'
import type { GatewayRequest, Services } from './request.ts'
import { readForTranslation, restoreHistory, translate } from './translate.ts'

const COUNT_MS = 10_000

/** Each member of a route is served in its own way, so one request may be passed on and then translated. */
export async function generate(services: Services, incoming: GatewayRequest): Promise<void> {
  const { dispatcher, signatures } = services
  const onlySearches = incoming.adapter.onlySearches(incoming.body)
  const { target, candidates: all } = await (onlySearches
    ? searchersFor(dispatcher, incoming)
    : candidatesFor(dispatcher, incoming, 'chat'))
  const isPassedOn = ({ api_protocol, options }: ModelSnapshot): boolean =>
    api_protocol === incoming.api_protocol && !options.text_tool_calls
  let candidates = all
  let parsed: ClientRequest | undefined
  try {
    if (!all.every(isPassedOn)) parsed = await restoreHistory(services, incoming, readForTranslation(incoming))
  } catch (error) {
    // What cannot be translated may still go to the members of the client's own protocol.
    candidates = all.filter(isPassedOn)
    if (candidates.length === 0) throw error
  }
  const pooled = candidates.some(({ key_count }) => key_count > 1)
  const lastIssuer = (): string | undefined =>
    parsed && candidates[0] && !isPassedOn(candidates[0])
      ? latestIssuer(parsed.request.messages)
      : signatures.latestIssuerIn(incoming.body)
  const issuer = pooled ? lastIssuer() : undefined
  await dispatcher.call(target, candidates, { signal: incoming.signal, once: true, issuer }, async (call) => {
    const { error } = await call.send((attempt) =>
      parsed && !isPassedOn(attempt.snapshot)
        ? translate(services, incoming, parsed, attempt)
        : passOn(services, incoming, attempt),
    )
    if (error) throw error
  })
}

/** Asks the endpoint to count if it can, and otherwise estimates. A response header says which. */
export async function count(services: Services, outer: GatewayRequest): Promise<void> {
  const { counting } = outer.adapter
  if (!counting) throw new ModelbayError('GATEWAY_PATH_UNKNOWN')
  const incoming = { ...outer, body: counting.unwrap(outer.body) }
  const {
    candidates: [snapshot],
  } = await candidatesFor(services.dispatcher, incoming, 'chat')
  let counted: number | undefined
  if (snapshot && protocolOf(snapshot.api_protocol).counting) {
    const endpoint = await services.endpoints.open(snapshot)
    const limits = { connect_ms: CONNECT_MS, silence_ms: COUNT_MS, total_ms: COUNT_MS }
    const fitter = services.dispatcher.fitterFor(snapshot)
    const target = { endpoint, fitter, control: { limits, signal: incoming.signal } }
    const { body } =
      snapshot.api_protocol === incoming.api_protocol
        ? await requestToPassOn(services, incoming, target)
        : await fitter.write(
            (await restoreHistory(services, incoming, incoming.adapter.read(incoming.body))).request,
            target,
            false,
          )
    // Many compatible servers lack this path, and an agent is better off with an estimate than with an error.
    counted = await countTokens(endpoint, body, target.control).catch(() => undefined)
  }
  const tokens = counted ?? estimateTokens(incoming.adapter.read(incoming.body).request)
  incoming.writer.json(200, JSON.stringify(counting.answer(tokens)), {
    'x-modelbay-count': counted === undefined ? 'estimate' : 'exact',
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
    { signal: incoming.signal, once: true },
    parsed,
  )
  incoming.writer.json(200, JSON.stringify(parsed.reply(embedded, incoming.model)))
}
