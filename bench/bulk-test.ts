import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { openTestApp } from '#e2e/support/index.ts'
import manifest from '#package' with { type: 'json' }
import { startEndpoint } from './harness/endpoint.ts'
import { elapsedMs, median, type Row, SCALE } from './harness/measure.ts'

const MODELS = 200 * SCALE
const HOSTS = 10
const ROUNDS = 3

export default async function bulkTest(): Promise<Row[]> {
  await using core = await openTestApp()
  const hosts = await Promise.all(Array.from({ length: HOSTS }, startEndpoint))
  try {
    for (let nth = 0; nth < MODELS; nth++) {
      const base_url = `${hosts[nth % HOSTS]?.origin}/v1`
      await core.app.models.create('default', {
        name: `m${nth}`,
        api_protocol: 'openai_chat_completions',
        base_url,
        model: 'wait-300',
        keys: ['bench-key'],
      })
    }
    // It rejects unless every model passes.
    const testAll = (): Promise<unknown> =>
      promisify(execFile)(process.execPath, [manifest.bin.modelbay, 'verify', '--all', '--parallel', '8'], {
        env: core.env,
      })
    const samples: number[] = []
    for (let round = 0; round < ROUNDS; round++) samples.push(await elapsedMs(testAll))
    const note = `the whole command; the endpoints alone take ${Math.ceil(MODELS / HOSTS / 8) * 900} ms`
    return [
      {
        work: `Testing ${MODELS} models on ${HOSTS} hosts`,
        measured: median(samples),
        target: 4000 * SCALE,
        unit: 'ms',
        note,
      },
    ]
  } finally {
    for (const host of hosts) host[Symbol.dispose]()
  }
}
