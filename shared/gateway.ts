import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Budget, Period, Spend } from './budgets.ts'
import type { ErrorInfo } from './errors.ts'
import { inWorkspace } from './inputs.ts'
import { type NameMap, nameMapSchema } from './name-maps.ts'

export const DEFAULT_GATEWAY_PORT = 7787

/** The name under which a container reaches the computer that runs it. */
export const CONTAINER_HOST = 'host.docker.internal'

export interface LocalAddress {
  address: string
  /** The network interface's name, such as `docker0`. */
  network: string
}

export interface GatewayState {
  /** The setting, which the app follows at each start. */
  enabled: boolean
  port: number
  /** A bare origin, while it listens. */
  url: string | null
  /** Why it is enabled but not listening on the port of its setting. */
  error: ErrorInfo | null
  /** The address that was chosen beside loopback, if any. */
  host: string | null
  /** A bare origin, while it listens there. */
  host_url: string | null
  /** Why it does not. */
  host_error: ErrorInfo | null
  /** This computer's addresses, for choosing `host`. */
  addresses: LocalAddress[]
}

export interface TokenView {
  name: string
  /** The name of the model, route or role that answers for unknown names. */
  fallback: string | null
  /** Tried in order, before any model's own name. A map ends when its model or route is deleted. */
  maps: NameMap[]
  /** The web origins whose pages may use it. */
  origins: string[]
  budget: Budget | null
  /** The names of the models, routes and roles that it may use. Null is all, and it is empty once they have all been deleted. */
  models: string[] | null
  expires_at: string | null
  expired: boolean
  /** Today, this month and ever. Null where its ledger cannot be read. */
  spend: Record<Period, Spend> | null
  created_at: string
  last_used_at: string | null
}

export function isBudgetSpent({ budget, spend }: TokenView): boolean {
  return budget !== null && (spend?.[budget.per].cost_usd ?? 0) >= budget.usd
}

/** Null clears a setting. The core judges the values, so that every host gets the same errors. */
const tokenSettings = z.object({
  fallback: z.string().nullish(),
  maps: z.array(nameMapSchema).nullish(),
  origins: z.array(z.string()).nullish(),
  /** In dollars, or as it was typed. */
  budget: z.union([z.number(), z.string()]).nullish(),
  /** A `Period`. A new budget is for a day, and an edited one keeps its period. */
  per: z.string().optional(),
  models: z.array(z.string()).nullish(),
  /** A span such as `30d`, a date, or a date and a time. */
  expires: z.string().nullish(),
})

export type TokenSettings = z.infer<typeof tokenSettings>

const aToken = inWorkspace.extend({ name: z.string() })

/** Changes, and a token's use, announce the `gateway` topic. */
export const gatewayContract = {
  state: oc.output(type<GatewayState>()),
  configure: oc
    .input(z.object({ enabled: z.boolean().optional(), port: z.number().optional(), host: z.string().nullish() }))
    .output(type<GatewayState>()),
  /** Those not revoked. */
  tokens: oc.input(inWorkspace).output(type<TokenView[]>()),
  /** The only time that the token itself is shown. */
  createToken: oc.input(aToken.extend(tokenSettings.shape)).output(type<TokenView & { token: string }>()),
  /** What is left out stays as it is. */
  editToken: oc.input(aToken.extend(tokenSettings.shape)).output(type<TokenView>()),
  revokeToken: oc.input(aToken).output(type<TokenView>()),
}
