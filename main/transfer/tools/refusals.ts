// Endpoints and keys that are never imported, whichever tool names them.
import { isLoopback, portOf } from '#main/net/address.ts'
import { TOKEN_VARIABLE } from '#shared/agents.ts'
import type { ModelbayError } from '#shared/errors.ts'
import { DEFAULT_GATEWAY_PORT } from '#shared/gateway.ts'
import { fault } from '../contents.ts'
import type { Endpoint } from './setup.ts'

const GATEWAY_TOKEN = /(?:^| )mb-[\w-]{43}$/

/** While one of these is in charge, an agent's settings point at it and hold a stand-in for the key. */
const PROXIES = [
  { tool: 'CC Switch', port: 15_721, key: /^PROXY_MANAGED$/ },
  { tool: 'Claude Code Router', port: 3456, key: /^ccr-profile-/ },
]

/** Claude's, Google's and GitHub's OAuth tokens, and Claude Code Router's stand-in for an agent's login. */
const LOGIN_TOKEN = /(?:^| )(?:sk-ant-o[ar]t|ya29\.|gh[ou]_|ccr-local-agent-login)/
const LOGIN_HOST = /(?:^|\.)(?:chatgpt\.com|githubcopilot\.com|portal\.qwen\.ai|cloudcode-pa\.googleapis\.com)$/

/** What samples have in a key's place: `sk-xxx`, `<key>`, `your-api-key`, `sk-...`, or words in Chinese. */
const PLACEHOLDER =
  /^(?:sk-(?:[a-z\d]{2,5}-){0,2})?(?:x{3,}|[*.?]*|(?:api[-_ ]?)?(?:key|token)|redacted|changeme|placeholder|todo)$|^[<[{%]|^\$\(|(?:^|[-_ ])your[-_ ]|[-_ ]here$|\*{3}|\.{3}|…|\p{Script=Han}/iu

export const isPlaceholder = (key: string): boolean => PLACEHOLDER.test(key)

export function refusalOf({ url, keys, headers, refusal }: Endpoint): ModelbayError | undefined {
  const address = URL.parse(url?.value ?? '')
  const secrets = [...keys, ...Object.values(headers)]
  const holds = (shape: RegExp): boolean => secrets.some(({ value = '' }) => shape.test(value))
  const isAt = (port: number): boolean => address !== null && isLoopback(address.hostname) && portOf(address) === port

  const namesToken = secrets.some(({ sources }) => sources.some(({ name }) => name === TOKEN_VARIABLE))
  if (namesToken || holds(GATEWAY_TOKEN) || isAt(DEFAULT_GATEWAY_PORT)) return fault('', 'tool_uses_modelbay')
  const proxy = PROXIES.find(({ port, key }) => holds(key) || isAt(port))
  if (proxy) return fault('', 'tool_uses_proxy', { tool: proxy.tool })
  // Other vendors' keys may be signed tokens, but at OpenAI only a login is.
  const isOpenAiLogin = address?.hostname === 'api.openai.com' && holds(/^eyJ/)
  if (isOpenAiLogin || holds(LOGIN_TOKEN) || LOGIN_HOST.test(address?.hostname ?? '')) return fault('', 'tool_login')
  return refusal
}
