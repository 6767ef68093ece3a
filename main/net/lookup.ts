import { lookup, type LookupAddress } from 'node:dns'
import type { LookupFunction } from 'node:net'
import { ModelbayError } from '#shared/errors.ts'
import { isLinkLocal } from './address.ts'

export function linkLocalRefusal(): ModelbayError {
  return new ModelbayError('MODEL_CONNECTION_FAILED', { reason: 'url_link_local' })
}

/** A healthy `.local` name has a link-local address beside its real one, so only a name with no other is refused. */
export function allowedAddresses(found: LookupAddress[]): LookupAddress[] | ModelbayError {
  const allowed = found.filter(({ address }) => !isLinkLocal(address))
  return allowed.length > 0 ? allowed : linkLocalRefusal()
}

/** For sockets with `autoSelectFamily`. They connect to the very addresses that were checked. */
export const guardedLookup: LookupFunction = (hostname, options, callback) => {
  lookup(hostname, { ...options, all: true }, (error, found) => {
    const outcome = error ?? allowedAddresses(found)
    if (outcome instanceof Error) callback(outcome, [])
    else callback(null, outcome)
  })
}
