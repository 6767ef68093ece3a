// What the core asks of Electron in place of Node: the keychain's process, and the system's proxy.
import { join } from 'node:path'
import { session, utilityProcess } from 'electron'
import type { KeychainReply, KeychainRequest } from '#main/platform.ts'

/** An entry of the build, beside this code. */
const HELPER = join(import.meta.dirname, 'keychain-helper.js')

/** A utility process needs no RunAsNode fuse, and leaves the executable without a mode that prints the key. */
export function askKeychain(request: KeychainRequest, signal: AbortSignal): Promise<KeychainReply> {
  const helper = utilityProcess.fork(HELPER, [], { serviceName: 'Modelbay Keychain', stdio: 'ignore' })
  return new Promise<KeychainReply>((resolve, reject) => {
    helper.once('message', resolve)
    helper.once('exit', () => reject(new Error('The keychain helper ended without a reply')))
    signal.addEventListener('abort', () => reject(new Error('The keychain did not answer')))
    helper.postMessage(request)
  }).finally(() => helper.kill())
}

/** Chromium follows the operating system's proxy settings, with their bypass list and any PAC script. */
export function resolveProxy(url: string): Promise<string> {
  return session.defaultSession.resolveProxy(url)
}
