import { embedInBatches } from '#main/client/embedding.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { countTokens } from '#main/protocols/driver/count-tokens.ts'
import { encodeRequest } from '#main/protocols/driver/generate.ts'
import { latestIssuer } from '#main/protocols/sending/issuer.ts'
import { readEmbeddings } from '#main/protocols/serving/embeddings.ts'
import type { Asked } from '#main/protocols/serving/face.ts'
import { protocolOf } from '#main/protocols/table.ts'
import { ModelbayError } from '#shared/errors.ts'
import { CONNECT_MS } from '#shared/limits.ts'
import { estimateTokens } from './estimate-tokens.ts'
import { lineupFor } from './lineup.ts'
import { bodyToPassOn, passOn } from './pass-on.ts'
import { readForTranslation, restoreHistory, translate } from './translate.ts'
import { Tuning } from './tuning.ts'
import type { Services, Visit } from './visit.ts'

const COUNT_MS = 10_000

/** Each member of a route is served in its own way, so one request may be passed on and then translated. */
export async function generate(services: Services, visit: Visit): Promise<void> {
  const { dispatcher, signatures } = services
  const { target, lineup: all } = await lineupFor(dispatcher, visit, 'chat')
  const isPassedOn = ({ api_protocol, options }: ModelSnapshot): boolean =>
    api_protocol === visit.api_protocol && !options.text_tool_calls
  let lineup = all
  let asked: Asked | undefined
  try {
    if (!all.every(isPassedOn)) asked = await restoreHistory(services, visit, readForTranslation(visit))
  } catch (error) {
    // What cannot be translated may still go to the members of the client's own protocol.
    lineup = all.filter(isPassedOn)
    if (lineup.length === 0) throw error
  }
  const tuning = new Tuning(services.lessons)
  const pooled = lineup.some(({ key_count }) => key_count > 1)
  const lastIssuer = (): string | undefined =>
    asked && lineup[0] && !isPassedOn(lineup[0])
      ? latestIssuer(asked.request.messages)
      : signatures.latestIssuerIn(visit.body)
  const issuer = pooled ? lastIssuer() : undefined
  await dispatcher.call(target, lineup, { signal: visit.signal, once: true, issuer }, async (call) => {
    const { error } = await call.send((line) =>
      asked && !isPassedOn(line.snapshot)
        ? translate(services, visit, asked, tuning, line)
        : passOn(services, visit, line),
    )
    if (error) throw error
  })
}

/** From the endpoint where it can count, and otherwise an estimate, which a header declares. */
export async function count(services: Services, outer: Visit): Promise<void> {
  const { counting } = outer.face
  if (!counting) throw new ModelbayError('GATEWAY_PATH_UNKNOWN')
  const visit = { ...outer, body: counting.unwrap(outer.body) }
  const {
    lineup: [snapshot],
  } = await lineupFor(services.dispatcher, visit, 'chat')
  let counted: number | undefined
  if (snapshot && protocolOf(snapshot.api_protocol).counting) {
    const endpoint = await services.endpoints.open(snapshot)
    const body =
      snapshot.api_protocol === visit.api_protocol
        ? bodyToPassOn(services, visit, snapshot, endpoint)
        : encodeRequest(endpoint, (await restoreHistory(services, visit, visit.face.read(visit.body))).request, {
            stream: false,
          })
    const limits = { connect_ms: CONNECT_MS, silence_ms: COUNT_MS, total_ms: COUNT_MS }
    // Many compatible servers lack this path, and an agent is better off with an estimate than with an error.
    counted = await countTokens(endpoint, body, { limits, signal: visit.signal }).catch(() => undefined)
  }
  const tokens = counted ?? estimateTokens(visit.face.read(visit.body).request)
  visit.outlet.json(200, JSON.stringify(counting.answer(tokens)), {
    'x-modelbay-count': counted === undefined ? 'estimate' : 'exact',
  })
}

export async function embed({ dispatcher }: Services, visit: Visit): Promise<void> {
  const asked = readEmbeddings(visit.body)
  const { target, lineup } = await lineupFor(dispatcher, visit, 'embedding')
  const embedded = await embedInBatches(
    dispatcher,
    target,
    lineup,
    asked.texts,
    { signal: visit.signal, once: true },
    asked.dimensions,
  )
  visit.outlet.json(200, JSON.stringify(asked.reply(embedded, visit.model)))
}
