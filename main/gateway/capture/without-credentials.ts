import { hideValues, KEY_SHAPE, scrub } from '#main/log/scrub.ts'
import type { HttpHeaders } from '#main/net/network.ts'
import type { Captured, CapturedBody, CapturedExchange } from '#shared/capture.ts'
import { HIDDEN } from '#shared/curl.ts'
import type { RawBody, RawCall, RawExchange } from './call-capture.ts'

/** Any other header may hold a credential. */
const PLAIN_HEADER =
  /^(content-type|accept|user-agent|anthropic-(version|beta)|openai-(beta|version|processing-ms)|x-stainless-[a-z-]+|(x-|anthropic-)?ratelimit-[a-z-]+|retry-after(-ms)?|(x-)?request-id|x-should-retry|date|server)$/
/** These describe one connection, or a body before it was decompressed. */
const TRANSPORT_HEADER = /^(host|connection|keep-alive|expect|content-length|(content|transfer|accept)-encoding)$/
const CREDENTIAL_HEADER = /auth|key|token|secret|cookie/
const PLAIN_PARAMETERS = new Set(['alt', 'beta', 'api-version'])
/** A shorter value, such as a local server's key `none`, is a word that a prompt may have for other reasons. */
const MIN_SECRET_LENGTH = 8
/** Each costs a pass over the reply. */
const MAX_STREAMED_KEYS = 1000
const KEY_OR_TOKEN = new RegExp(String.raw`${KEY_SHAPE.source}|\bmb-[\w-]{43}`, 'g')
/** In JSON, a key on a line of its own follows the letter n. */
const ESCAPED_BREAK = /(\\[nrt])/
/** The strings in which the protocols stream a model's output. */
const DELTA =
  /(?<="(?:text|content|delta|arguments|partial_json|thinking|reasoning|reasoning_content)": ?")[^"\\]*(?:\\.[^"\\]*)*/g

/** Hides the call's own credentials and whatever looks like a key. All else stays exact, so that it can be sent again. */
export function withoutCredentials({ secrets: upstream, client, requests, ...rest }: RawCall): Captured {
  const all = [...upstream, ...offeredSecrets(client.request.headers)]
  const secrets = all.filter(({ length }) => length >= MIN_SECRET_LENGTH)
  const hide = (text: string): string =>
    hideValues(text, secrets)
      .split(ESCAPED_BREAK)
      .map((line) => line.replaceAll(KEY_OR_TOKEN, HIDDEN))
      .join('')

  function bodyOf({ bytes, is_cut }: RawBody): CapturedBody {
    const text = hide(new TextDecoder().decode(bytes))
    return { text: is_cut ? withoutHalfKey(text, secrets) : text, is_cut }
  }
  function headersOf(headers: HttpHeaders): Record<string, string> {
    const kept = Object.entries(headers).filter(([name, value]) => value !== undefined && !TRANSPORT_HEADER.test(name))
    return Object.fromEntries(
      kept.map(([name, value]) => [name, PLAIN_HEADER.test(name) ? hide(String(value)) : HIDDEN]),
    )
  }
  function exchangeOf({ request, reply }: RawExchange): CapturedExchange {
    const answer = reply && { status: reply.status, headers: headersOf(reply.headers), body: bodyOf(reply.body) }
    if (answer) answer.body.text = hideAcrossDeltas(answer.body.text, secrets)
    // A refusal may quote a key in any form.
    if (answer && answer.status >= 300) answer.body.text = scrub(answer.body.text, upstream)
    const url = hide(withPlainQuery(request.url))
    return {
      request: { ...request, url, headers: headersOf(request.headers), body: bodyOf(request.body) },
      reply: answer ?? null,
    }
  }
  // A Gemini client's key from the URL is among the headers by now.
  return { client: exchangeOf(client), requests: requests.map(exchangeOf), ...rest }
}

/** A model that repeats a key streams it in pieces, none of which matches alone. */
function hideAcrossDeltas(stream: string, secrets: string[]): string {
  const joined = (stream.match(DELTA) ?? []).join('').replaceAll(/\\[nrt]/g, '  ')
  const keys = new Set([...secrets, ...(joined.match(KEY_OR_TOKEN)?.slice(0, MAX_STREAMED_KEYS) ?? [])])
  const isHidden = new Uint8Array(joined.length)
  for (const key of keys) {
    for (let at = joined.indexOf(key); at >= 0; at = joined.indexOf(key, at + key.length))
      isHidden.fill(1, at, at + key.length)
  }
  let end = 0
  return stream.replaceAll(DELTA, (piece) => {
    const start = end
    end += piece.length
    if (!isHidden.subarray(start, end).includes(1)) return piece
    return piece.replaceAll(/./gs, (unit, at: number) =>
      isHidden[start + at] ? (isHidden[start + at - 1] ? '' : HIDDEN) : unit,
    )
  })
}

function offeredSecrets(headers: HttpHeaders): string[] {
  return Object.entries(headers).flatMap(([name, value = '']) =>
    CREDENTIAL_HEADER.test(name) ? String(value).replace(/^(Bearer|Basic) +/i, '') : [],
  )
}

function withPlainQuery(url: string): string {
  const [path = '', query] = url.split('?', 2)
  const kept = [...new URLSearchParams(query)].filter(([name]) => PLAIN_PARAMETERS.has(name))
  return kept.length > 0 ? `${path}?${new URLSearchParams(kept).toString()}` : path
}

/** A cut may fall inside a key, whose first half would match nothing. */
function withoutHalfKey(text: string, secrets: string[]): string {
  return text.slice(0, -Math.max(64, ...secrets.map(({ length }) => length)))
}
