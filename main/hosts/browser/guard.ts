import { createHash, timingSafeEqual } from 'node:crypto'
import type { IncomingHttpHeaders } from 'node:http'

/** Any port will do, so that a tunnel such as `ssh -L 9000:127.0.0.1:PORT` works. */
const LOOPBACK_HOST = /^(127\.0\.0\.1|localhost|\[::1\])(:\d+)?$/

/** The Host check stops DNS rebinding; the Origin check stops other sites, those on other local ports included. */
export function isFromOwnPage({ host = '', origin }: IncomingHttpHeaders): boolean {
  return LOOPBACK_HOST.test(host) && (origin === undefined || origin === `http://${host}`)
}

function digest(text: string): Buffer {
  return createHash('sha256').update(text).digest()
}

export function hasSecret({ authorization = '' }: IncomingHttpHeaders, secret: string): boolean {
  return timingSafeEqual(digest(authorization), digest(`Bearer ${secret}`))
}
