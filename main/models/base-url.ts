import { KEY_SHAPE } from '#main/log/scrub.ts'
import { isLinkLocal } from '#main/net/address.ts'
import { invalid } from './invalid.ts'
import { readText } from './text-field.ts'

const MAX_LENGTH = 2048
const KEY_PARAMETER =
  /(?:key|token|secret|password|passwd|signature|credentials?|authorization)$|^(?:auth|sig|pwd|jwt|bearer)$/i

/** The URL as typed, but trimmed. What the URL parser would quietly repair is refused, so what is shown is what is used. */
export function readBaseUrl(value: unknown): string {
  const text = readText('base_url', value, MAX_LENGTH)
  const authority = /^https?:\/\/([^/?#]+)/i.exec(text)?.[1]
  if (authority === undefined) throw invalid('base_url', 'url_scheme')
  if (authority.includes('@')) throw invalid('base_url', 'url_userinfo')
  if (text.includes('#')) throw invalid('base_url', 'url_fragment')
  if (/<\w+>/.test(text)) throw invalid('base_url', 'url_placeholder')
  const url = URL.parse(text)
  if (!url || url.port === '0' || /[\s\\]/.test(text)) throw invalid('base_url', 'url_malformed')
  if (isLinkLocal(url.hostname)) throw invalid('base_url', 'url_link_local')
  for (const [name, content] of url.searchParams) {
    if (KEY_PARAMETER.test(name) || KEY_SHAPE.test(`${name} ${content}`)) throw invalid('base_url', 'url_holds_key')
  }
  return text
}

export function sameOrigin(one: string, other: string): boolean {
  return URL.parse(one)?.origin === URL.parse(other)?.origin
}
