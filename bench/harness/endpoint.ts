import { fork } from 'node:child_process'
import { once } from 'node:events'

export const DELTA = ' word'
export const WHOLE_REPLY = '{"ok": true}'
export const LAST_REQUEST_PATH = '/last-request'

export async function startEndpoint(): Promise<{ origin: string } & Disposable> {
  const child = fork(new URL('endpoint-process.ts', import.meta.url))
  const [port] = (await once(child, 'message')) as [number]
  return { origin: `http://127.0.0.1:${port}`, [Symbol.dispose]: () => child.kill() }
}
