import { networkInterfaces } from 'node:os'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'
import { isLinkLocal, isPrivate } from './address.ts'

export interface Machine {
  os: NodeJS.Platform
  isOnline(): boolean
}

const THIS_MACHINE: Machine = {
  os: process.platform,
  isOnline: () =>
    Object.values(networkInterfaces())
      .flat()
      .some((card) => card && !card.internal && !isLinkLocal(card.address)),
}

const NO_NAME = /^(ENOTFOUND|EAI_)/
const NO_ROUTE = /^E(NET|HOST)(UNREACH|DOWN)$/
const TLS = /CERT|SSL|TLS|SIGNATURE|^(EPROTO|INVALID_CA|INVALID_PURPOSE|PATH_LENGTH_EXCEEDED)$/

type Failure = Partial<Record<'code' | 'address' | 'message', string>>

/** A name with several addresses fails once for each, and the most telling failure counts. */
function reasonFor(cause: unknown, machine: Machine): ErrorReason | undefined {
  const failures = (cause instanceof AggregateError ? cause.errors : [cause ?? {}]) as Failure[]
  const failedWith = (pattern: RegExp): boolean => failures.some(({ code }) => pattern.test(code ?? ''))
  if (failedWith(/^ECONNREFUSED$/)) return 'refused'
  if (failedWith(TLS) || failures.some(({ message }) => message?.includes('before secure TLS'))) return 'tls'
  if (failedWith(NO_NAME)) return machine.isOnline() ? 'dns' : 'offline'
  if (!failedWith(NO_ROUTE)) return undefined
  if (!machine.isOnline()) return 'offline'
  // This is all that macOS says to an app without the Local Network permission.
  const onLan = failures.some(({ code, address }) => code === 'EHOSTUNREACH' && isPrivate(address ?? ''))
  return onLan && machine.os === 'darwin' ? 'local_network' : 'unreachable'
}

/** Why a request got no reply at all. */
export function connectionError(cause: unknown, machine = THIS_MACHINE): ModelbayError {
  if (cause instanceof ModelbayError) return cause
  if ((cause as Failure | undefined)?.code === 'UND_ERR_CONNECT_TIMEOUT') {
    return new ModelbayError('MODEL_TIMEOUT', { reason: 'connect' }, { cause })
  }
  return new ModelbayError('MODEL_CONNECTION_FAILED', { reason: reasonFor(cause, machine) }, { cause })
}

/** A failure on the way to or through a proxy is the proxy's, unless this machine is at fault. */
export function proxyError(cause: unknown, machine = THIS_MACHINE): ModelbayError {
  const found = reasonFor(cause, machine)
  const reason = found === 'offline' || found === 'local_network' ? found : 'proxy'
  return new ModelbayError('MODEL_CONNECTION_FAILED', { reason }, { cause })
}
