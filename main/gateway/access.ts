import type { IncomingHttpHeaders } from 'node:http'

const OWN_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/i

/** A page in a browser always sends an Origin, and one that rebinds its name to loopback still sends that name. */
export function isFromThisMachine({ host = '', origin }: IncomingHttpHeaders): boolean {
  return origin === undefined && OWN_HOST.test(host)
}

/** All that could be a token, since some clients send a leftover vendor key beside it. */
export function offeredTokens(headers: IncomingHttpHeaders): string[] {
  const offered = [headers.authorization?.replace(/^Bearer +/i, ''), headers['x-api-key'], headers['x-goog-api-key']]
  return offered.filter((value) => typeof value === 'string')
}
