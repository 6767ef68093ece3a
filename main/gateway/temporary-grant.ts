import { ModelbayError } from '#shared/errors.ts'
import { type Capacity, capacityOf } from '#shared/model-capacity.ts'
import type { Meters, RunAccount } from './limits/meters.ts'
import { admit } from './models.ts'
import type { Services } from './request.ts'
import { readBudget } from './token-settings.ts'
import { type Authenticate, type Grant, hashOf, newSecret } from './tokens.ts'

export interface TemporaryRequest extends Pick<Grant, 'name' | 'workspace'> {
  /** A model's or a route's name. Without one, the workspace's default. */
  model: string | undefined
  /** In dollars, or as it was typed. */
  budget?: number | string
}

export interface TemporaryAccess {
  token: string
  authenticate: Authenticate
  model: string
  capacity: Capacity
  budget_usd: number | undefined
  account: RunAccount
}

/** Makes a token that is never stored, and falls back to the model. Throws if its first call would be refused. */
export async function grantTemporarily(
  { dispatcher, routes }: Pick<Services, 'dispatcher' | 'routes'>,
  meters: Meters,
  { name, workspace, model, budget }: TemporaryRequest,
): Promise<TemporaryAccess> {
  const budget_usd = budget === undefined ? undefined : readBudget(budget)
  const ref = model === undefined || model === 'default' ? undefined : { name: model }
  const members = await dispatcher.resolve({ workspace, model: ref }, 'chat')
  const route = (await routes.list(workspace)).find((each) =>
    ref ? each.name === ref.name.normalize() : each.is_default,
  )
  const chosen = route ?? members[0]
  if (!chosen) throw new ModelbayError('MODEL_CONFIG_DISABLED')

  const token = newSecret()
  const id = hashOf(token)
  const { meter, account } = meters.forRun({ id, name, workspace }, budget_usd)
  const grant: Grant = { id, name, workspace, maps: [], fallback: { id: chosen.id }, origins: [], meter }
  return {
    token,
    authenticate: (secret) => (hashOf(secret) === id ? grant : undefined),
    model: chosen.name,
    capacity: capacityOf(admit(grant, members).candidates),
    budget_usd,
    account,
  }
}
