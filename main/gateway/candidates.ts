import type { Dispatcher, Target } from '#main/client/dispatcher.ts'
import type { ModelSnapshot } from '#main/models/resolver.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelKind } from '#shared/models.ts'
import type { GatewayRequest } from './request.ts'

/** The models that may answer a request. A token's fallback covers names that are unknown, never a model that is out of service. */
export async function candidatesFor(
  dispatcher: Dispatcher,
  { grant, model }: GatewayRequest,
  kind: ModelKind,
): Promise<{ target: Target; candidates: ModelSnapshot[] }> {
  const target: Target = {
    workspace: grant.workspace,
    model: model === 'default' ? undefined : { name: model },
    purpose: 'gateway',
    token: grant.name,
  }
  try {
    return { target, candidates: await dispatcher.resolve(target, kind) }
  } catch (error) {
    if (!grant.fallback || !(error instanceof ModelbayError) || error.code !== 'MODEL_CONFIG_NOT_FOUND') throw error
    return { target, candidates: await dispatcher.resolve({ ...target, model: grant.fallback }, kind) }
  }
}
