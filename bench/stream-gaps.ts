// The longest gap in a stream of one delta every 5 ms, through the built `serve`, while it or another process works.
import { fork, spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { openTestApp } from '#e2e/support/index.ts'
import { aCall } from '#main/activity/testing/calls.ts'
import type { App } from '#main/app.ts'
import { DAY } from '#main/store/call-log/spans.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import manifest from '#package' with { type: 'json' }
import { DEFAULT_WORKSPACE as workspace, type ModelView } from '#shared/models.ts'
import { allPages } from '#shared/pages.ts'
import { elapsedMs, type Row, SCALE } from './harness/measure.ts'

const MODELS = 20_000 * SCALE
const CALLS = 1_000_000 * SCALE
const DAYS = 30
const ENDPOINT = { api_protocol: 'openai_chat_completions', no_key: true }
/** Long enough for `serve` to hear of a change, and react to it. */
const SETTLE_MS = 1000

async function fillCallLog({ callLog }: App): Promise<void> {
  const start = Date.now() - DAYS * DAY
  for (let nth = 1; nth <= CALLS; nth++) {
    callLog.record(aCall([{ started_at: start + (DAYS * DAY * nth) / CALLS, model_name: `model-${nth % 8}` }]))
    if (nth % 10_000 === 0) await callLog.flush()
  }
}

async function writeModels(folder: string, prefix: string): Promise<string> {
  const names = Array.from({ length: MODELS }, (_, nth) => `${prefix}-${nth}`)
  const models = names.map((name) => ({ ...ENDPOINT, base_url: 'https://relay.example/v1', name, model: name }))
  const path = join(folder, `${prefix}.json`)
  await writeFile(path, JSON.stringify({ models }))
  return path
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

export default async function streamGaps(): Promise<Row[]> {
  await using core = await openTestApp()
  await using cleanup = new AsyncDisposableStack()
  const { app, home, env } = core
  const watcher = fork(new URL('harness/stream-watcher.ts', import.meta.url))
  cleanup.defer(() => void watcher.kill())
  const [port] = (await once(watcher, 'message')) as [number]
  await core.addInService({ ...ENDPOINT, name: 'endless', model: 'm', base_url: `http://127.0.0.1:${port}/v1` })
  const { token } = await app.tokens.create(workspace, { name: 'watcher' })
  await app.workspaces.create('other')
  await fillCallLog(app)

  const server = spawn(process.execPath, [manifest.bin.modelbay, 'serve', '--json', '--gateway-port', '0'], { env })
  cleanup.defer(async () => {
    if (server.kill()) await once(server, 'close')
  })
  const [line] = (await once(server.stdout, 'data')) as [Buffer]
  const { admin_url, gateway_url } = JSON.parse(String(line)) as { admin_url: string; gateway_url: string }
  const ask = windowOf(admin_url)
  watcher.send({ url: gateway_url, token })

  const ended = once(watcher, 'exit').then(() => [Infinity])
  async function longestGap(): Promise<number> {
    await sleep(SETTLE_MS)
    watcher.send('longest gap')
    return (await Promise.race([once(watcher, 'message'), ended]))[0] as number
  }
  async function saveWhileLocked(): Promise<void> {
    const rival = new Sqlite(join(home, STORE_FILE)).exec('BEGIN IMMEDIATE')
    await Promise.all([ask('settings/update', { theme: 'dark' }), sleep(3000).then(() => rival.close())])
  }
  async function pruneInServer(): Promise<void> {
    await ask('settings/update', { retention_days: 20 })
    while ((await app.workspaces.expiringCalls(20)).calls > 0) await sleep(500)
    // The roll-ups that are counted go first.
    await sleep(2000)
  }
  const [own, foreign] = [await writeModels(home, 'own'), await writeModels(home, 'foreign')]
  const models = `${MODELS.toLocaleString('en')} models`
  const calls = `${CALLS.toLocaleString('en')} calls`
  const works: Record<string, () => Promise<unknown>> = {
    'nothing else runs': () => sleep(2000),
    'another process holds the lock and the window saves': saveWhileLocked,
    [`it backs up ${calls}`]: () => ask('backups/create', {}),
    [`another process backs up ${calls}`]: () => app.backups.create(),
    'it prunes a third of them': pruneInServer,
    'another process prunes a third': () => app.settings.update({ retention_days: 10 }).then(() => app.callLog.prune()),
    [`another process imports ${models}`]: () =>
      app.transfer.importFile({ workspace: 'other', path: foreign, dry_run: false }),
    [`it imports ${models}`]: () => ask('transfer/importFile', { workspace, path: own, dry_run: false }),
    [`the window lists ${models}`]: () =>
      Promise.all(
        ['models/list', 'providers/list'].map((list) => allPages((page) => ask<ModelView[]>(list, page), 'other')),
      ),
  }

  await longestGap()
  const rows: Row[] = []
  for (const [what, work] of Object.entries(works)) {
    const note = `took ${Math.round(await elapsedMs(work))} ms`
    rows.push({
      work: `Longest gap in a stream while ${what}`,
      measured: await longestGap(),
      target: 50,
      unit: 'ms',
      note,
    })
  }
  return rows
}
