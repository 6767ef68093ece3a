import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { ErrorInfo } from './errors.ts'
import { inWorkspace } from './inputs.ts'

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
  /** The name of the model or route that answers for unknown names. */
  fallback: string | null
  /** The web origins whose pages may use it. */
  origins: string[]
  created_at: string
  last_used_at: string | null
}

/** Changes, and a token's use, announce the `gateway` topic. */
export const gatewayContract = {
  state: oc.output(type<GatewayState>()),
  configure: oc
    .input(z.object({ enabled: z.boolean().optional(), port: z.number().optional(), host: z.string().nullish() }))
    .output(type<GatewayState>()),
  /** Those not revoked. */
  tokens: oc.input(inWorkspace).output(type<TokenView[]>()),
  /** The only time that the token itself is shown. */
  createToken: oc
    .input(
      inWorkspace.extend({
        name: z.string(),
        fallback: z.string().optional(),
        origins: z.array(z.string()).optional(),
      }),
    )
    .output(type<TokenView & { token: string }>()),
  revokeToken: oc.input(inWorkspace.extend({ name: z.string() })).output(type<TokenView>()),
}
