// Lists and describes the models that a token may use.
import { type ModelSnapshot, noneIfUnusable } from '#main/models/resolver.ts'
import type { ModelDetails } from '#main/protocols/serving/adapter.ts'
import { ModelbayError } from '#shared/errors.ts'
import { capacityOf } from '#shared/model-capacity.ts'
import type { ModelView } from '#shared/models.ts'
import { type CallRef, type Role, ROLE_NAMES, ROLES } from '#shared/roles.ts'
import { isPriced, modelsNamed } from './models.ts'
import type { Services, TokenRequest } from './request.ts'
import type { Grant } from './tokens.ts'

type Member = ModelView | ModelSnapshot

export async function listModels(
  { dispatcher, models, routes }: Services,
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
  ]
  const listed = new Map<string, ModelDetails>()
  const list = (name: string, ref: CallRef, members: Member[]): void => {
    const allowed = grant.scope?.narrow(ref, members) ?? members
    if (allowed.length > 0) listed.set(name, detailsOf(grant, allowed))
  }
  for (const role of ROLES) list(ROLE_NAMES[role], { role }, await offeredFor(dispatcher, grant, role))
  for (const { named, members } of offered) list(named.name, { id: named.id }, members)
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

/** A role for which the default stands in would only repeat it, so it is left out unless the token's list names it. */
function offeredFor(dispatcher: Services['dispatcher'], { workspace, scope }: Grant, role: Role): Promise<Member[]> {
  if (role !== 'main' && !scope?.lists(role)) return dispatcher.resolveHolder(workspace, role)
  return dispatcher.resolve({ workspace, model: { role } }, 'chat').catch(noneIfUnusable)
}

function detailsOf({ meter }: Grant, members: Member[]): ModelDetails {
  const answering = meter.budget && members.some(isPriced) ? members.filter(isPriced) : members
  return { ...capacityOf(answering), is_embedder: members[0]?.kind === 'embedding' }
}
