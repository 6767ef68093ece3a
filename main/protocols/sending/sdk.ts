// The vendors' SDKs build and send requests, through a fetch of ours. That fetch keeps only the body: it decides the
// URL and the headers, so nothing from the environment rides along, and it keeps the reply for our own reader.
import type { JsonObject } from '#shared/json.ts'

export type Fetch = (url: unknown, init?: RequestInit) => Promise<Response>

/** Posts a body through an SDK, on the given fetch. */
export type Sdk = (body: JsonObject, fetch: Fetch) => Promise<unknown>

/** An SDK without a key or a URL goes looking for the user's own. Neither of these is ever sent. */
export const PLACEHOLDER = { apiKey: 'unused', baseURL: 'http://unused.invalid' }

/** For the two SDKs that take one fetch per client: each request carries its own among its `fetchOptions`. */
export const CLIENT_OPTIONS = {
  ...PLACEHOLDER,
  maxRetries: 0,
  logLevel: 'off',
  // The time limits are ours, so this is the longest that a timer can hold.
  timeout: 2 ** 31 - 1,
  fetch: (url: unknown, init?: RequestInit): Promise<Response> => (init as { fetch: Fetch }).fetch(url, init),
} as const

/** Constructs a client blind to the environment, where one malformed `*_CUSTOM_HEADERS` would make it throw. */
export function withoutEnvironment<Client>(construct: () => Client): Client {
  const { env } = process
  process.env = {}
  try {
    return construct()
  } finally {
    process.env = env
  }
}

/** Resolves with what `transmit` got for the body that the SDK built. The SDK itself gets an empty success. */
export function sendThrough<Sent>(
  sdk: Sdk,
  body: JsonObject,
  transmit: (body: string) => Promise<Sent>,
): Promise<Sent> {
  return new Promise((resolve, reject) => {
    sdk(body, (_url, init) => {
      resolve(transmit(init?.body as string))
      return Promise.resolve(new Response(null, { status: 204 }))
    }).catch(reject)
  })
}
