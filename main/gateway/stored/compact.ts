import type { Attempt, AttemptResult } from '#main/client/model-call.ts'
import { compactConversation } from '#main/protocols/driver/stored.ts'
import { badRequest } from '#main/protocols/serving/fields.ts'
import { asModelbayError } from '#shared/errors.ts'
import { candidatesFor, isPassedOn } from '../models.ts'
import { estimateInput } from '../pass-on.ts'
import type { GatewayRequest, Services } from '../request.ts'
import { referencesIn } from './items.ts'
import { StoredTurn } from './turn.ts'

/** Only an endpoint can compact, since the result is encrypted for its own use. */
export async function compact(services: Services, incoming: GatewayRequest): Promise<void> {
  const { target, candidates: all } = await candidatesFor(services.dispatcher, incoming, 'chat')
  const able = all.filter((snapshot) => isPassedOn(incoming, snapshot))
  if (able.length === 0) {
    throw badRequest('Only a Responses model can compact a conversation. Ask this one for a summary instead.')
  }
  const turn = new StoredTurn(services, incoming, referencesIn(incoming.body), true)
  const { candidates, issuer = services.signatures.latestIssuerIn(incoming.body), pinned } = await turn.route(able)
  try {
    await services.dispatcher.call(
      target,
      candidates,
      {
        signal: incoming.signal,
        once: true,
        issuer,
        pinned,
        asked_for: incoming.model,
        onCall: incoming.onCall,
        tap: incoming.tap,
      },
      async (call) => {
        const { error } = await call.send((attempt) => turn.passOn(attempt, (sent) => send(services, sent, attempt)))
        if (error) throw error
      },
    )
  } finally {
    await turn.finish()
  }
}

async function send(
  { signatures }: Services,
  incoming: GatewayRequest,
  { endpoint, control }: Attempt,
): Promise<AttemptResult> {
  const { adapter, body, writer } = incoming
  if (control.trace) control.trace.estimateInput = () => estimateInput(incoming)
  // The model's options and tuning are for generating, and this path refuses most of them.
  const forwarded = adapter.forward(body, {
    model: endpoint.model,
    options: {},
    stream: false,
    fit: (tuning) => tuning,
    isForeign: (signature) => signatures.isForeign(signature, endpoint.issuer),
  })
  try {
    const document = await compactConversation(endpoint, forwarded, control)
    signatures.record(document, endpoint.issuer)
    writer.json(200, document)
    return {}
  } catch (thrown) {
    return { error: asModelbayError(thrown) }
  }
}
