// Runs as a utility process. It hears only the port of the process that forked it, and prints nothing.
import { Entry } from '@napi-rs/keyring'
import type { KeychainRequest } from '#main/platform.ts'

process.parentPort.once('message', ({ data }) => {
  const { entry, method, args } = data as KeychainRequest
  try {
    process.parentPort.postMessage({ answer: new Entry(...entry)[method](...(args as [string])) ?? null })
  } catch {
    process.exit(1)
  }
})
