import type { Platform } from '#main/platform.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { NetworkChoices } from '#shared/network.ts'
import { isLoopback } from './address.ts'
import { parseBypassList } from './bypass.ts'
import { parsePacResult, parseProxy, type ProxyCredentials, type ProxyServer } from './proxy.ts'

/** The Network settings, as requests need them. */
export interface NetworkPolicy extends Omit<NetworkChoices, 'ca_file'> {
  /** In PEM, trusted as well as the system's. */
  certificates: string[]
  /** Called only when the manual proxy is used, so that a locked keychain stops nothing else. */
  openCredentials(): Promise<ProxyCredentials | undefined>
}

type Surroundings = Pick<Platform, 'env' | 'resolveProxy'>

/** The proxy for `url`, or nothing for a direct connection. */
export async function chooseProxy(
  url: URL,
  policy: NetworkPolicy,
  host: Surroundings,
): Promise<ProxyServer | undefined> {
  if (policy.proxy_mode === 'none' || isLoopback(url.hostname)) return undefined
  if (policy.proxy_mode === 'system') return systemProxy(url, host)
  if (parseBypassList(policy.proxy_bypass).covers(url)) return undefined
  return { ...usable(parseProxy(policy.proxy_url)), credentials: await policy.openCredentials() }
}

async function systemProxy(url: URL, { env, resolveProxy }: Surroundings): Promise<ProxyServer | undefined> {
  const variable = (name: string): string => (env[name] || env[name.toUpperCase()] || '').trim()
  if (parseBypassList(variable('no_proxy')).covers(url)) return undefined
  const address = variable(`${url.protocol.slice(0, -1)}_proxy`) || variable('all_proxy')
  if (address) return usable(parseProxy(address))
  // The origin alone, since a PAC script is someone else's code.
  const chosen = resolveProxy && parsePacResult(await resolveProxy(url.origin))
  return chosen ? usable(parseProxy(chosen)) : undefined
}

/** Going direct instead would send traffic where the user said that it must not go. */
function usable(proxy: ProxyServer | undefined): ProxyServer {
  if (!proxy) throw new ModelbayError('MODEL_CONNECTION_FAILED', { reason: 'proxy_unsupported' })
  return proxy
}
