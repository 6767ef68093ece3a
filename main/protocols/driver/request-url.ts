import type { Protocol } from '../protocol.ts'
import type { Address, Operation } from '../sending/request-format.ts'

const OWN_PATH = { generate: 'chat', stream: 'chat', models: 'models', embeddings: 'embeddings' } as const

/** The exact URL of a request. The form's preview and the driver both ask here. */
export function requestUrl(protocol: Protocol, address: Address, operation: Operation): URL {
  const url = new URL(address.base_url)
  const [usual = '', query] = protocol.request.path(operation, address).split('?')
  const ownPath = operation === 'count' ? undefined : address.options.paths?.[OWN_PATH[operation]]
  const own = ownPath?.replaceAll('{model}', encodeURIComponent(address.model))
  // Gemini names its method after a colon, and an own path has to serve both methods.
  const method = /:\w+$/.exec(usual)?.[0]
  const path = own && method ? own.replace(/:\w+$/, '') + method : (own ?? usual)
  url.pathname = url.pathname.replace(/(?<!\/)\/+$/, '') + path
  if (query) url.search += `${url.search ? '&' : ''}${query}`
  return url
}
