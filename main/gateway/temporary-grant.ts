import type { ModelSnapshot } from '#main/models/resolver.ts'
import { ModelbayError } from '#shared/errors.ts'
import { type Capacity, capacityOf } from '#shared/model-capacity.ts'
import { matcherOf } from '#shared/name-maps.ts'
import { type CallRef, ROLE_NAMES, roleNamed } from '#shared/roles.ts'
import type { Meters, RunAccount } from './limits/meters.ts'
import { admit } from './models.ts'
import type { Services } from './request.ts'
import { readBudget } from './token-settings.ts'
import { type Authenticate, type Grant, hashOf, newSecret } from './tokens.ts'

export interface TemporaryRequest extends Pick<Grant, 'name' | 'workspace'> {
  /** A model's, a route's or a role's name. Without one, the workspace's default, as it changes. */
  model: string | undefined
  /** What answers the helper names. Without it, the fast role does or, while that has no model in service, `model`. */
  fast?: string
  /** Patterns for the names that the agent asks for in its cheap side calls. */
  helper_names?: readonly string[]
  /** Patterns for its vendor's other names. They go to `model`, even where another model has such a name. */
  vendor_names?: readonly string[]
  /** In dollars, or as it was typed. */
  budget?: number | string
}

export interface TemporaryAccess {
  token: string
  authenticate: Authenticate
  /** The name to tell the agent. Where a role was chosen, it is the present holder's, and goes on meaning the role. */
  model: string
  /** What answers `default:fast` and the helper names at the start. */
  fast: string
  capacity: Capacity
  budget_usd: number | undefined
  account: RunAccount
}

interface Chosen {
  ref: CallRef
  /** Of the model or the route that answers now. */
  name: string
  members: ModelSnapshot[]
}

/** Makes a token that is never stored, and falls back to the model. Throws if its first calls would be refused. */
export async function grantTemporarily(
  { dispatcher }: Pick<Services, 'dispatcher'>,
  meters: Meters,
  { name, workspace, model, fast, helper_names, vendor_names = [], budget }: TemporaryRequest,
): Promise<TemporaryAccess> {
  const budget_usd = budget === undefined ? undefined : readBudget(budget)
  const main = await choose(dispatcher, workspace, model === undefined ? { role: 'main' } : { name: model })
  const helperRef: CallRef = fast === undefined ? { role: 'fast', otherwise: main.ref } : { name: fast }
  const helper = helper_names || fast !== undefined ? await choose(dispatcher, workspace, helperRef) : main

  const token = newSecret()
  const id = hashOf(token)
  const { meter, account } = meters.forRun({ id, name, workspace }, budget_usd)
  // The name that the agent is told comes first, since it may look like a helper's.
  const maps = [
    { matches: (asked: string) => asked === main.name, ref: main.ref },
    ...[ROLE_NAMES.fast, ...(helper_names ?? [])].map((pattern) => ({ matches: matcherOf(pattern), ref: helper.ref })),
    ...vendor_names.map((pattern) => ({ matches: matcherOf(pattern), ref: main.ref })),
  ]
  const grant: Grant = { id, name, workspace, maps, fallback: main.ref, origins: [], meter }
  const { candidates } = admit(grant, main.members)
  admit(grant, helper.members)
  return {
    token,
    authenticate: (secret) => (hashOf(secret) === id ? grant : undefined),
    model: main.name,
    fast: helper.name,
    capacity: capacityOf(candidates),
    budget_usd,
    account,
  }
}

/** A role is followed as it changes. A model or a route is held by its id, so that a rename does not lose it. */
async function choose(dispatcher: Services['dispatcher'], workspace: string, asked: CallRef): Promise<Chosen> {
  const members = await dispatcher.resolve({ workspace, model: asked }, 'chat')
  const holder = members[0]?.route ?? members[0]
  if (!holder) throw new ModelbayError('MODEL_CONFIG_DISABLED')
  const isRole = 'role' in asked || ('name' in asked && roleNamed(asked.name) !== undefined)
  return { ref: isRole ? asked : { id: holder.id }, name: holder.name, members }
}
