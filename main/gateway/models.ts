// What the names of models mean to a token.
import type { Dispatcher, Target } from '#main/client/dispatcher.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { canSearch } from '#main/models/roles.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelKind } from '#shared/models.ts'
import type { GatewayRequest, Services, TokenRequest } from './request.ts'
import type { Grant } from './tokens.ts'

/**
 * Resolves the models that may answer. A token's fallback applies to unknown names, but not to a model out of service.
 */
export async function candidatesFor(
  dispatcher: Dispatcher,
  { grant, model }: Pick<GatewayRequest, 'grant' | 'model'>,
  kind: ModelKind,
): Promise<{ target: Target; candidates: ModelSnapshot[] }> {
  const target = { ...callerOf(grant), model: model === 'default' ? undefined : { name: model } }
  try {
    return { target, candidates: await dispatcher.resolve(target, kind) }
  } catch (error) {
    if (!grant.fallback || !(error instanceof ModelbayError) || error.code !== 'MODEL_CONFIG_NOT_FOUND') throw error
    return { target, candidates: await dispatcher.resolve({ ...target, model: grant.fallback }, kind) }
  }
}

/** The search model answers a request that exists only to search. Without one, its own model does, if it can. */
export async function searchersFor(
  dispatcher: Dispatcher,
  incoming: GatewayRequest,
): Promise<{ target: Target; candidates: ModelSnapshot[] }> {
  const chosen = await dispatcher.resolveSearch(incoming.grant.workspace)
  if (chosen.length > 0) return { target: callerOf(incoming.grant), candidates: chosen }
  const { target, candidates: named } = await candidatesFor(dispatcher, incoming, 'chat')
  const candidates = named.filter((model) => canSearch(model) || model.api_protocol === incoming.api_protocol)
  if (candidates.length === 0) throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: 'no_search_model' })
  return { target, candidates }
}

function callerOf({ workspace, name }: Grant): Target {
  return { workspace, purpose: 'gateway', token: name }
}

/** Whether a request goes to this model in the client's own protocol, rather than translated. */
export function isPassedOn(
  incoming: Pick<TokenRequest, 'api_protocol'>,
  { api_protocol, options }: ModelSnapshot,
): boolean {
  return api_protocol === incoming.api_protocol && !options.text_tool_calls
}

export async function listModels(
  { models, routes }: Services,
  { grant, adapter, writer }: TokenRequest,
): Promise<void> {
  const own = await models.list(grant.workspace)
  const serving = [...own, ...(await routes.list(grant.workspace))].filter(({ in_service }) => in_service)
  const names = [
    ...(serving.some(({ is_default }) => is_default) ? ['default'] : []),
    ...serving.map(({ name }) => name),
  ]
  const embedders = own.filter(({ kind }) => kind === 'embedding').map(({ name }) => name)
  writer.json(200, JSON.stringify(adapter.models(names, embedders)))
}

/** Describes any name that a call could use. */
export async function describeModel({ dispatcher }: Services, incoming: TokenRequest, model: string): Promise<void> {
  const { grant, adapter, writer } = incoming
  const isEmbedder = await candidatesFor(dispatcher, { grant, model }, 'chat').then(
    () => false,
    (error: unknown) => {
      if (error instanceof ModelbayError && error.details.reason === 'needs_chat_model') return true
      throw error
    },
  )
  writer.json(200, JSON.stringify(adapter.model(model, isEmbedder)))
}
