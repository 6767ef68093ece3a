import { execFile } from 'node:child_process'
import { createRequire } from 'node:module'
import { promisify } from 'node:util'
import type { Platform } from '#main/platform.ts'

/** Long enough to type a password into the system's unlock prompt. */
const ANSWER_WITHIN_MS = 30_000

// The library's other store on Linux, the kernel's keyring, forgets its entries at reboot.
const ASK_THE_KEYCHAIN = `
  const { library, method, account, args } = JSON.parse(require('node:fs').readFileSync(0, 'utf8'))
  const entry = new (require(library).Entry)('Modelbay', account, { linux: { store: 'secret-service' } })
  process.stdout.write(JSON.stringify(entry[method](...args) ?? null))`

/** Each method rejects where the keychain is locked, absent or silent. Only a missing entry reads as null. */
export interface Keychain {
  read(account: string): Promise<string | null>
  write(account: string, secret: string): Promise<void>
  remove(account: string): Promise<void>
}

/**
 * Asks from a child process. The library waits for a silent keychain in native code, even in its async form, which
 * freezes the thread and keeps the process from exiting; only a process can be abandoned. Under Electron this needs
 * the RunAsNode fuse.
 */
export function systemKeychain(env: Platform['env'], answerWithinMs = ANSWER_WITHIN_MS): Keychain {
  async function ask<Answer>(method: string, account: string, ...args: string[]): Promise<Answer> {
    const library = createRequire(import.meta.url).resolve('@napi-rs/keyring')
    const asking = promisify(execFile)(process.execPath, ['-e', ASK_THE_KEYCHAIN], {
      env: { ...env, ELECTRON_RUN_AS_NODE: '1' },
      timeout: answerWithinMs,
      killSignal: 'SIGKILL',
      windowsHide: true,
    })
    // Other users can read a process's arguments, but not its input. A child that dies unfed rejects `asking`.
    asking.child.stdin?.on('error', () => {}).end(JSON.stringify({ library, method, account, args }))
    return JSON.parse((await asking).stdout) as Answer
  }

  return {
    read: (account) => ask('getPassword', account),
    write: (account, secret) => ask('setPassword', account, secret),
    remove: (account) => ask('deleteCredential', account),
  }
}
