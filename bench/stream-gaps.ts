// The longest gap in a stream of one delta every 5 ms, through the built `serve`, while it or another process works.
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import Sqlite from 'better-sqlite3'
import { openTestApp } from '#e2e/support/index.ts'
import { aCall } from '#main/activity/testing/calls.ts'
import type { App } from '#main/app.ts'
import { DAY } from '#main/store/call-log/spans.ts'
import { STORE_FILE } from '#main/store/store-file.ts'
import { DEFAULT_WORKSPACE as workspace, type ModelView } from '#shared/models.ts'
import { allPages } from '#shared/pages.ts'
import { elapsedMs, type Row, SCALE } from './harness/measure.ts'
import { watchStream } from './harness/watched-stream.ts'

const MODELS = 20_000 * SCALE
const CALLS = 1_000_000 * SCALE
const DAYS = 30
const ENDPOINT = { api_protocol: 'openai_chat_completions', no_key: true }

async function fillCallLog({ callLog }: App): Promise<void> {
  // This records today as a day of use. A prune that saw only the oldest calls would take today for a jump of the clock.
  await callLog.prune()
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

export default async function streamGaps(): Promise<Row[]> {
  await using core = await openTestApp()
  const { app, home } = core
  await app.workspaces.create('other')
  await fillCallLog(app)
  await using watched = await watchStream(core)
  const { ask, gateway_url, longestGap } = watched
  const { token } = await app.tokens.create(workspace, { name: 'sender' })

  async function sendBodies(megabytes: number, capture: 'on' | 'off'): Promise<void> {
    await ask(capture === 'on' ? 'capture/turnOn' : 'capture/turnOff', { workspace, for_ms: 60_000 })
    const messages = [{ role: 'user', content: 'word '.repeat(megabytes * 200_000) }]
    const request = {
      method: 'POST',
      headers: { authorization: `Bearer ${token}` },
      body: JSON.stringify({ model: 'default', messages }),
    }
    for (let nth = 0; nth < 3; nth++) {
      const response = await fetch(`${gateway_url}/v1/chat/completions`, request)
      const said = await response.text()
      if (!response.ok) throw new Error(said)
    }
    await ask('capture/turnOff', { workspace })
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
    'it captures 1 MB bodies': () => sendBodies(1, 'on'),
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
  // Parsing such a body holds the thread whether or not it is captured, so capture answers for what it adds to that.
  const uncaptured = await sendBodies(30, 'off').then(longestGap)
  const captured = await sendBodies(30, 'on').then(longestGap)
  const work = 'Longest gap in a stream while it passes on 30 MB bodies'
  return [
    ...rows,
    { work, measured: uncaptured, unit: 'ms' },
    {
      work: `${work} and captures them`,
      measured: captured,
      target: uncaptured + 50,
      unit: 'ms',
      note: '50 ms more than without',
    },
  ]
}
