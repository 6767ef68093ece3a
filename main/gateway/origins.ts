// The rules for callers that send an Origin header: web pages, browser extensions, and apps built on a browser.
import type { IncomingHttpHeaders, ServerResponse } from 'node:http'
import { invalidInput } from '#shared/errors.ts'

const PREFLIGHT_CACHE_SECONDS = '600'

/** Any page can have the origin `null`, from a sandboxed frame, so no token can name it. */
export function isWebOrigin(origin: string): boolean {
  return /^(https?:|null$)/i.test(origin)
}

/** Spells an origin as a browser sends it. A path is refused, since it would seem to narrow what is let in. */
export function normalOrigin(text: string): string {
  const url = /^https?:\/\//i.test(text.trim()) ? URL.parse(text.trim()) : null
  if (url?.href === `${url?.origin}/` && /^[\w.:[\]-]+$/.test(url.host)) return url.origin
  const isApp = /^[a-z][\w+.-]*:\/\//i.test(text.trim()) && !isWebOrigin(text.trim())
  throw invalidInput('origins', isApp ? 'origin_of_app' : 'origin_invalid')
}

/** Lets the origin read whatever response follows, errors and streams included. */
export function allowOrigin(response: ServerResponse, origin: string): void {
  response.setHeader('access-control-allow-origin', origin)
  response.setHeader('access-control-expose-headers', '*')
  response.setHeader('vary', 'origin')
}

export function answerPreflight(response: ServerResponse, origin: string, asked: IncomingHttpHeaders): void {
  allowOrigin(response, origin)
  response.writeHead(204, {
    'access-control-allow-methods': 'GET, POST, DELETE',
    // A wildcard would not cover Authorization.
    'access-control-allow-headers': asked['access-control-request-headers'] ?? '',
    // Chrome before 142 asks for this when a public site calls a private address. Later ones ask the user.
    'access-control-allow-private-network': 'true',
    'access-control-max-age': PREFLIGHT_CACHE_SECONDS,
    vary: 'origin, access-control-request-headers',
  })
  response.end()
}

/** With this header on a refusal, even a `no-cors` fetch fails in a page, just as if nothing listened. */
export const HIDDEN_FROM_PAGES = { 'cross-origin-resource-policy': 'same-origin' }
