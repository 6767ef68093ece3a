// A connected agent has its own settings pointed at the gateway, so it needs no `modelbay run`.
import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import { AGENT_IDS, type AgentId } from './agent-ids.ts'
import { inWorkspace } from './inputs.ts'

/** Why a connected agent may not work. */
export type ConnectionProblem = 'token_gone' | 'settings_changed' | 'port_changed' | 'no_default' | 'outdated'

export interface ConnectionView {
  agent: AgentId
  connected: boolean
  /** Whose models it uses. */
  workspace: string | null
  /** The name of its token, while that works. */
  token: string | null
  problem: ConnectionProblem | null
  files: string[]
}

/** Values are for showing, with secrets hidden. Null is a key that is not set. */
export interface KeyChange {
  key: string
  before: string | null
  after: string | null
}

export interface FileChange {
  path: string
  action: 'create' | 'edit' | 'delete'
  keys: KeyChange[]
  /** It is to hold the token, and its permissions let other users read it. */
  is_exposed: boolean
}

/** What connecting or disconnecting does. */
export interface ConnectionChange {
  agent: AgentId
  files: FileChange[]
  /** Keys of ours that the user has since changed, and that stay. */
  kept: string[]
  /** The values that were replaced cannot be decrypted, so they do not come back. */
  is_original_lost: boolean
  /** The names of the tokens that are made and revoked. */
  new_token: string | null
  revoked_token: string | null
  turns_gateway_on: boolean
  moves_gateway_to: number | null
  /** Given back to confirm the change, which is refused if the files have changed since. */
  revision: string
}

const anAgent = z.object({ agent: z.enum(AGENT_IDS) })
/** Without a revision, nothing is changed and the answer is a preview. */
const confirmation = { revision: z.string().optional() }

/** Changes announce the `gateway` topic. */
export const connectionsContract = {
  list: oc.output(type<ConnectionView[]>()),
  connect: oc.input(inWorkspace.extend({ ...anAgent.shape, ...confirmation })).output(type<ConnectionChange>()),
  disconnect: oc.input(anAgent.extend(confirmation)).output(type<ConnectionChange>()),
  /** Null where this host cannot start at login. */
  startsAtLogin: oc.output(type<boolean | null>()),
  startAtLogin: oc.input(z.object({ on: z.boolean() })).output(type<boolean | null>()),
}
