import { execFile } from 'node:child_process'
import { existsSync } from 'node:fs'
import { createRequire } from 'node:module'
import { join } from 'node:path'
import { promisify } from 'node:util'
import type { KeychainReply, KeychainRequest, Platform } from '#main/platform.ts'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'

/** Long enough to type a password into the system's unlock prompt. */
const UNLOCK_WAIT_MS = 30_000

/** The library's error codes do not tell an absent keychain from a locked one. Any other message counts as locked. */
const SIGNS_OF_ABSENCE = [
  // There is no session bus.
  'Failed to connect to socket',
  'Could not parse server address',
  'autolaunch',
  // The bus has no Secret Service, in the words of dbus-daemon and of dbus-broker.
  'was not provided by any .service files',
  'The name is not activatable',
  // The user has no default keyring on Linux, or keychain on macOS.
  'Secret Service: no result found',
  'A default keychain could not be found',
]

/** The library gives the Secret Service only two seconds, so a slow one is asked again. */
const SIGN_OF_SLOWNESS = 'Did not receive a reply'

const ASK_THE_KEYCHAIN = `
  const { library, entry, method, args } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'))
  const { Entry } = require(library)
  try {
    console.log(JSON.stringify({ answer: new Entry(...entry)[method](...args) ?? null }))
  } catch (error) {
    console.log(JSON.stringify({ refusal: String(error) }))
  }`

/** Each method rejects with `MODEL_KEY_UNAVAILABLE` and the reason. Only a missing entry reads as null. */
export interface Keychain {
  read(account: string, waitMs?: number): Promise<string | null>
  write(account: string, secret: string, waitMs?: number): Promise<void>
  remove(account: string): Promise<void>
}

export function keyUnavailable(reason: ErrorReason, cause?: unknown): ModelbayError {
  return new ModelbayError('MODEL_KEY_UNAVAILABLE', { reason }, { cause })
}

export function isKeychainAbsent(error: unknown): boolean {
  return error instanceof ModelbayError && error.details.reason === 'keychain_absent'
}

/** False on Linux without a session bus, which can be seen without starting a process. */
export function mayHaveKeychain({ DBUS_SESSION_BUS_ADDRESS, XDG_RUNTIME_DIR }: Platform['env']): boolean {
  if (process.platform !== 'linux' || DBUS_SESSION_BUS_ADDRESS) return true
  return XDG_RUNTIME_DIR !== undefined && existsSync(join(XDG_RUNTIME_DIR, 'bus'))
}

async function askFromNode(
  env: Platform['env'],
  request: KeychainRequest,
  signal: AbortSignal,
): Promise<KeychainReply> {
  const library = createRequire(import.meta.url).resolve('@napi-rs/keyring')
  const asking = promisify(execFile)(process.execPath, ['-e', ASK_THE_KEYCHAIN], { env, signal, windowsHide: true })
  // Other users can read a process's arguments, but not its input. A child that dies unfed rejects `asking`.
  asking.child.stdin?.on('error', () => {}).end(JSON.stringify({ library, ...request }))
  return JSON.parse((await asking).stdout) as KeychainReply
}

/**
 * Asks from a child process. The library waits for a silent keychain in native code, even in its async form, which
 * freezes the thread and keeps the process from exiting; only a process can be abandoned.
 */
export function keychainOf({
  env,
  askKeychain = (request, signal) => askFromNode(env, request, signal),
}: Pick<Platform, 'env' | 'askKeychain'>): Keychain {
  async function ask<Answer>(
    method: KeychainRequest['method'],
    account: string,
    args: string[],
    waitMs = UNLOCK_WAIT_MS,
  ): Promise<Answer> {
    // The library's other store on Linux, the kernel's keyring, forgets its entries at reboot.
    const entry: KeychainRequest['entry'] = ['Modelbay', account, { linux: { store: 'secret-service' } }]
    const signal = AbortSignal.timeout(waitMs)
    while (!signal.aborted) {
      const reply = await askKeychain({ entry, method, args }, signal).catch((cause: unknown) => {
        throw keyUnavailable(signal.aborted ? 'keychain_unavailable' : 'keychain_module_failed', cause)
      })
      if ('answer' in reply) return reply.answer as Answer
      if (reply.refusal.includes(SIGN_OF_SLOWNESS)) continue
      const isAbsent = SIGNS_OF_ABSENCE.some((sign) => reply.refusal.includes(sign))
      throw keyUnavailable(isAbsent ? 'keychain_absent' : 'keychain_unavailable', new Error(reply.refusal))
    }
    throw keyUnavailable('keychain_unavailable')
  }

  return {
    read: (account, waitMs) => ask('getPassword', account, [], waitMs),
    write: (account, secret, waitMs) => ask('setPassword', account, [secret], waitMs),
    remove: (account) => ask('deleteCredential', account, []),
  }
}

/** Whether the key may well be there, behind a keychain that is locked, slow or out of order. */
export function isKeychainLocked(error: unknown): boolean {
  const reason = error instanceof ModelbayError && error.details.reason
  return reason === 'keychain_unavailable' || reason === 'keychain_module_failed'
}
