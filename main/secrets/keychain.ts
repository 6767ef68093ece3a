import { execFile } from 'node:child_process'
import { createRequire } from 'node:module'
import { promisify } from 'node:util'
import type { KeychainRequest, Platform } from '#main/platform.ts'

/** Long enough to type a password into the system's unlock prompt. */
const ANSWER_WITHIN_MS = 30_000

const ASK_THE_KEYCHAIN = `
  const { library, entry, method, args } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'))
  const answer = new (require(library).Entry)(...entry)[method](...args)
  process.stdout.write(JSON.stringify(answer ?? null))`

/** Each method rejects where the keychain is locked, absent or silent. Only a missing entry reads as null. */
export interface Keychain {
  read(account: string): Promise<string | null>
  write(account: string, secret: string): Promise<void>
  remove(account: string): Promise<void>
}

async function askFromNode(env: Platform['env'], request: KeychainRequest, signal: AbortSignal): Promise<unknown> {
  const library = createRequire(import.meta.url).resolve('@napi-rs/keyring')
  const asking = promisify(execFile)(process.execPath, ['-e', ASK_THE_KEYCHAIN], { env, signal, windowsHide: true })
  // Other users can read a process's arguments, but not its input. A child that dies unfed rejects `asking`.
  asking.child.stdin?.on('error', () => {}).end(JSON.stringify({ library, ...request }))
  return JSON.parse((await asking).stdout)
}

/**
 * Asks from a child process. The library waits for a silent keychain in native code, even in its async form, which
 * freezes the thread and keeps the process from exiting; only a process can be abandoned.
 */
export function keychainOf(
  { env, askKeychain = (request, signal) => askFromNode(env, request, signal) }: Pick<Platform, 'env' | 'askKeychain'>,
  answerWithinMs = ANSWER_WITHIN_MS,
): Keychain {
  function ask<Answer>(method: KeychainRequest['method'], account: string, ...args: string[]): Promise<Answer> {
    // The library's other store on Linux, the kernel's keyring, forgets its entries at reboot.
    const entry: KeychainRequest['entry'] = ['Modelbay', account, { linux: { store: 'secret-service' } }]
    return askKeychain({ entry, method, args }, AbortSignal.timeout(answerWithinMs)) as Promise<Answer>
  }

  return {
    read: (account) => ask('getPassword', account),
    write: (account, secret) => ask('setPassword', account, secret),
    remove: (account) => ask('deleteCredential', account),
  }
}
