import { execFile } from 'node:child_process'
import { promisify } from 'node:util'
import { listen, webServer } from '#e2e/support/network/servers.ts'
import { makeScratch } from '#e2e/support/scratch.ts'
import manifest from '#package' with { type: 'json' }
import { elapsedMs, interleave, median, type Row } from './harness/measure.ts'

const ROUNDS = 7

export default async function find(): Promise<Row[]> {
  await using scratch = await makeScratch()
  // A port that was ours a moment ago refuses, as the usual ones do where no server runs.
  const closed = await listen(webServer('http', () => {}))
  closed[Symbol.dispose]()
  const ports = ['ollama', 'lmstudio', 'llamacpp', 'vllm'].map((server) => `${server}=${closed.port}`)
  const env = { ...scratch.env, MODELBAY_LOCAL_PORTS: ports.join(',') }
  const run = (): Promise<unknown> =>
    promisify(execFile)(process.execPath, [manifest.bin.modelbay, 'import', '--found', '--dry-run'], { env })
  const samples = await interleave({ find: () => elapsedMs(run) }, ROUNDS)
  return [{ work: 'modelbay import --found, nothing there', measured: median(samples.find), target: 1000, unit: 'ms' }]
}
