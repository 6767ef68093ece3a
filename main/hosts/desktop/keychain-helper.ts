// Runs as a utility process. It listens only to the process that forked it, and prints nothing.
import type { KeychainReply, KeychainRequest } from '#main/platform.ts'

async function ask({ entry, method, args }: KeychainRequest): Promise<KeychainReply> {
  const { Entry } = await import('@napi-rs/keyring')
  try {
    return { answer: new Entry(...entry)[method](...(args as [string])) ?? null }
  } catch (error) {
    return { refusal: String(error) }
  }
}

process.parentPort.once('message', ({ data }) => {
  ask(data as KeychainRequest).then(
    (reply) => process.parentPort.postMessage(reply),
    () => process.exit(1),
  )
})
