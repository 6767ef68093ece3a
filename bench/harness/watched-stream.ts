// Runs the built `serve`, with a stream of one delta every 5 ms through its gateway.
import { fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout as sleep } from 'node:timers/promises'
import type { TestApp } from '#e2e/support/index.ts'
import manifest from '#package' with { type: 'json' }
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'

/** Long enough for `serve` to hear of a change, and react to it. */
const SETTLE_MS = 1000

export interface WatchedStream extends AsyncDisposable {
  ask: ReturnType<typeof windowOf>
  gateway_url: string
  /** In milliseconds, since it was last asked. */
  longestGap: () => Promise<number>
}

/** Calls the API as the window does. */
function windowOf(admin_url: string): <Result>(procedure: string, input: object) => Promise<Result> {
  const { origin, searchParams } = new URL(admin_url)
  const headers = { authorization: `Bearer ${searchParams.get('secret')}`, 'content-type': 'application/json' }
  return async <Result>(procedure: string, json: object) => {
    const response = await fetch(`${origin}/rpc/${procedure}`, {
      method: 'POST',
      headers,
      body: JSON.stringify({ json }),
    })
    if (!response.ok) throw new Error(`${procedure} failed: ${await response.text()}`)
    return ((await response.json()) as { json: Result }).json
  }
}

/** The stream's model must be the first in service, and so the default. */
export async function watchStream(core: TestApp): Promise<WatchedStream> {
  await using cleanup = new AsyncDisposableStack()
  const { app, env } = core
  const watcher = fork(new URL('stream-watcher.ts', import.meta.url))
  cleanup.defer(() => void watcher.kill())
  const [port] = (await once(watcher, 'message')) as [number]
  const endpoint = { api_protocol: 'openai_chat_completions', base_url: `http://127.0.0.1:${port}/v1`, no_key: true }
  await core.addInService({ ...endpoint, name: 'endless', model: 'm' })
  const { token } = await app.tokens.create(workspace, { name: 'watcher' })

  const server = spawn(process.execPath, [manifest.bin.modelbay, 'serve', '--json', '--gateway-port', '0'], { env })
  cleanup.defer(async () => {
    if (server.kill()) await once(server, 'close')
  })
  const [line] = (await once(server.stdout, 'data')) as [Buffer]
  const { admin_url, gateway_url } = JSON.parse(String(line)) as { admin_url: string; gateway_url: string }
  watcher.send({ url: gateway_url, token })

  const ended = once(watcher, 'exit').then(() => [Infinity])
  async function longestGap(): Promise<number> {
    await sleep(SETTLE_MS)
    watcher.send('longest gap')
    return (await Promise.race([once(watcher, 'message'), ended]))[0] as number
  }
  const running = cleanup.move()
  return { ask: windowOf(admin_url), gateway_url, longestGap, [Symbol.asyncDispose]: () => running.disposeAsync() }
}
