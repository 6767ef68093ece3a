/// <reference types="electron-vite/node" />
import { utilityProcess } from 'electron'
import type { KeychainRequest } from '#main/platform.ts'
// oxlint-disable-next-line import/default -- The build turns this import into the path of the built helper.
import helperPath from './keychain-helper.ts?modulePath'

/** A utility process needs no RunAsNode fuse, and leaves the executable without a mode that prints the key. */
export function askKeychain(request: KeychainRequest, signal: AbortSignal): Promise<unknown> {
  const helper = utilityProcess.fork(helperPath, [], { serviceName: 'Modelbay Keychain', stdio: 'ignore' })
  return new Promise((resolve, reject) => {
    helper.once('message', ({ answer }: { answer: unknown }) => resolve(answer))
    helper.once('exit', () => reject(new Error('The keychain refused')))
    signal.addEventListener('abort', () => reject(new Error('The keychain did not answer')))
    helper.postMessage(request)
  }).finally(() => helper.kill())
}
