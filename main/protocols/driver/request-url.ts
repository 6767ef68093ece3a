import type { Protocol } from '../protocol.ts'
import type { Address, Operation } from '../sending/request-format.ts'

const CUSTOM_PATH = { generate: 'chat', stream: 'chat', models: 'models', embeddings: 'embeddings' } as const

/** The exact URL of a request. Both the driver and the form's preview use it. */
export function requestUrl(protocol: Protocol, address: Address, operation: Operation): URL {
  const url = new URL(address.base_url)
  const [standard = '', query] = protocol.request.path(operation, address).split('?')
  const customPath = operation === 'count' ? undefined : address.options.paths?.[CUSTOM_PATH[operation]]
  const custom = customPath?.replaceAll('{model}', encodeURIComponent(address.model))
  // Gemini's path ends in `:method`, which a custom path also needs, for both plain and streamed requests.
  const method = /:\w+$/.exec(standard)?.[0]
  const path = custom && method ? custom.replace(/:\w+$/, '') + method : (custom ?? standard)
  url.pathname = url.pathname.replace(/(?<!\/)\/+$/, '') + path
  if (query) url.search += `${url.search ? '&' : ''}${query}`
  return url
}
