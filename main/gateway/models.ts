// What the names of models mean to a token, and which models its limits let it call.
import type { Dispatcher, Target } from '#main/client/dispatcher.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { canSearch } from '#main/models/roles.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelKind, ModelView } from '#shared/models.ts'
import { type CallRef, ROLE_NAMES } from '#shared/roles.ts'
import { editCommand } from './limits/edit-command.ts'
import type { GatewayRequest, TokenRequest } from './request.ts'
import type { Grant } from './tokens.ts'

const DEFAULT: CallRef = { role: 'main' }

type Asked = Pick<GatewayRequest, 'grant' | 'model'>

/** Who calls, and the models that may answer, in order. */
export interface Admitted {
  target: Target
  candidates: ModelSnapshot[]
}

/** Admits a call that costs money. */
export async function candidatesFor(dispatcher: Dispatcher, asked: Asked, kind: ModelKind): Promise<Admitted> {
  return admit(asked.grant, await modelsNamed(dispatcher, asked, kind))
}

/**
 * Resolves a name, whatever the budget. A token's maps come first. Its fallback applies to unknown names, but not to a
 * model that is out of service or outside the token's list.
 */
export async function modelsNamed(
  dispatcher: Dispatcher,
  { grant, model }: Asked,
  kind: ModelKind,
): Promise<ModelSnapshot[]> {
  const { workspace, fallback, scope } = grant
  const map = grant.maps.find(({ matches }) => matches(model))
  let ref: CallRef = map?.ref ?? (model === ROLE_NAMES.main ? DEFAULT : { name: model })
  let models: ModelSnapshot[]
  try {
    models = await dispatcher.resolve({ workspace, model: ref }, kind).catch((error: unknown) => {
      if (!fallback || !(error instanceof ModelbayError) || error.code !== 'MODEL_CONFIG_NOT_FOUND') throw error
      return dispatcher.resolve({ workspace, model: (ref = fallback) }, kind)
    })
  } catch (error) {
    // Any other error would reveal a model that the token may not see.
    const isAboutModel = error instanceof ModelbayError && error.code.startsWith('MODEL_')
    throw isAboutModel ? withKind(scope && !scope.knows(ref) ? notAllowed(grant) : error, kind) : error
  }
  if (!scope) return models
  const allowed = scope.narrow(ref, models)
  if (allowed.length > 0) return allowed
  throw scope.knows(ref)
    ? new ModelbayError('MODEL_CONFIG_DISABLED', { reason: 'route_out_of_service' })
    : withKind(notAllowed(grant), kind)
}

/** The search model answers a request that exists only to search. Without one, its own model does, if it can. */
export async function searchersFor(dispatcher: Dispatcher, incoming: GatewayRequest): Promise<Admitted> {
  const { grant } = incoming
  const holders = await dispatcher.resolveHolder(grant.workspace, 'search')
  const chosen = holders.filter((model) => canSearch(model) && (grant.scope?.reaches(model.id) ?? true))
  if (chosen.length > 0) return admit(grant, chosen)
  const named = await modelsNamed(dispatcher, incoming, 'chat')
  const able = named.filter((model) => canSearch(model) || model.api_protocol === incoming.api_protocol)
  if (able.length === 0) throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: 'no_search_model' })
  return admit(grant, able)
}

/** The model whose endpoint holds a stored response, if the token may still reach it. */
export async function holderFor(dispatcher: Dispatcher, grant: Grant, id: string): Promise<ModelSnapshot> {
  if (grant.scope && !grant.scope.reaches(id)) throw notAllowed(grant)
  const [snapshot] = await dispatcher.resolve({ workspace: grant.workspace, model: { id } }, 'chat')
  if (!snapshot) throw new ModelbayError('MODEL_CONFIG_NOT_FOUND')
  return snapshot
}

/** Requests that are made for this target are logged under the token's name, and count against its budget. */
export function targetOf({ workspace, name, meter }: Grant): Target {
  return { workspace, purpose: 'gateway', token: name, onRequest: meter.record }
}

/** Under a budget, only the models that have a price may answer. */
export function admit(grant: Grant, models: ModelSnapshot[]): Admitted {
  grant.meter.requireFunds()
  const candidates = grant.meter.budget ? models.filter(isPriced) : models
  if (candidates.length > 0) return { target: targetOf(grant), candidates }
  const name = models[0]?.name ?? ''
  const params = { name, edit: editCommand('edit', name, grant.workspace) }
  throw new ModelbayError('GATEWAY_PRICE_UNKNOWN', { reason: 'price_needed', params })
}

export function isPriced({ facts }: Pick<ModelView, 'facts'>): boolean {
  return facts.price !== null
}

/** Whether a request goes to this model in the client's own protocol, rather than translated. */
export function isPassedOn(
  incoming: Pick<TokenRequest, 'api_protocol'>,
  { api_protocol, options }: ModelSnapshot,
): boolean {
  return api_protocol === incoming.api_protocol && !options.text_tool_calls
}

/** The call log has nothing else to tell an unknown embedding model's name from a chat model's. */
function withKind(error: ModelbayError, kind: ModelKind): ModelbayError {
  if (kind === 'chat' || error.code !== 'MODEL_CONFIG_NOT_FOUND') return error
  return new ModelbayError(error.code, { ...error.details, params: { ...error.details.params, kind } })
}

function notAllowed({ name, workspace }: Grant): ModelbayError {
  const params = { edit: editCommand('token edit', name, workspace) }
  return new ModelbayError('MODEL_CONFIG_NOT_FOUND', { reason: 'model_not_allowed', params })
}
