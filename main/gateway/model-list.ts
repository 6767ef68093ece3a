// Lists and describes the models that a token may use.
import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { ModelDetails } from '#main/protocols/serving/adapter.ts'
import { ModelbayError } from '#shared/errors.ts'
import { capacityOf } from '#shared/model-capacity.ts'
import type { ModelView } from '#shared/models.ts'
import { isPriced, modelsNamed } from './models.ts'
import type { Services, TokenRequest } from './request.ts'
import type { Grant } from './tokens.ts'

export async function listModels(
  { models, routes }: Services,
  { grant, adapter, writer }: TokenRequest,
): Promise<void> {
  const serving = (await models.list(grant.workspace)).filter(({ in_service }) => in_service)
  const byId = new Map(serving.map((model) => [model.id, model]))
  const offered = [
    ...serving.map((model) => ({ named: model, members: [model] })),
    ...(await routes.list(grant.workspace)).map((route) => ({
      named: route,
      members: route.members.flatMap(({ id }) => byId.get(id) ?? []),
    })),
  ].flatMap(({ named: { id, name, is_default }, members }) => {
    const allowed = grant.scope?.narrow({ id }, members) ?? members
    return allowed.length > 0 ? [{ name, is_default, details: detailsOf(grant, allowed) }] : []
  })
  const listed = new Map<string, ModelDetails>()
  for (const { is_default, details } of offered) if (is_default) listed.set('default', details)
  for (const { name, details } of offered) listed.set(name, details)
  writer.json(200, JSON.stringify(adapter.models([...listed.keys()], listed)))
}

/** Describes any name that a call could use. */
export async function describeModel({ dispatcher }: Services, incoming: TokenRequest, model: string): Promise<void> {
  const { grant, adapter, writer } = incoming
  const members = await modelsNamed(dispatcher, { grant, model }, 'chat').catch((error: unknown) => {
    if (!(error instanceof ModelbayError) || error.details.reason !== 'needs_chat_model') throw error
    return modelsNamed(dispatcher, { grant, model }, 'embedding')
  })
  writer.json(200, JSON.stringify(adapter.model(model, detailsOf(grant, members))))
}

function detailsOf({ meter }: Grant, members: (ModelView | ModelSnapshot)[]): ModelDetails {
  const answering = meter.budget && members.some(isPriced) ? members.filter(isPriced) : members
  return { ...capacityOf(answering), is_embedder: members[0]?.kind === 'embedding' }
}
