import { createORPCClient } from '@orpc/client'
import { RPCLink as HttpLink } from '@orpc/client/fetch'
import { RPCLink as PortLink } from '@orpc/client/message-port'
import type { Api } from '#shared/contract.ts'
import { BRIDGE_NAME, type DesktopBridge } from '#shared/desktop-bridge.ts'
import { RPC_SERIALIZERS } from '#shared/rpc-serializers.ts'

declare global {
  interface Window {
    [BRIDGE_NAME]?: DesktopBridge
  }
}

const SECRET = 'secret'

/** Storage outlives a reload and belongs to this port alone, whereas a cookie would go to every local port. */
function moveSecretToStorage(): void {
  const address = new URL(location.href)
  const secret = address.searchParams.get(SECRET)
  if (secret === null) return
  localStorage.setItem(SECRET, secret)
  address.searchParams.delete(SECRET)
  history.replaceState(history.state, '', address)
}

export function secretHeader(): { authorization: string } {
  return { authorization: `Bearer ${localStorage.getItem(SECRET) ?? ''}` }
}

function httpLink(): HttpLink<object> {
  moveSecretToStorage()
  return new HttpLink({ ...RPC_SERIALIZERS, url: `${location.origin}/rpc`, headers: secretHeader })
}

const port = window[BRIDGE_NAME]

export const IS_DESKTOP = port !== undefined

export const api: Api = createORPCClient(port ? new PortLink({ ...RPC_SERIALIZERS, port }) : httpLink())
