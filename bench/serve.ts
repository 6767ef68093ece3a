import { execFileSync, spawn } from 'node:child_process'
import { once } from 'node:events'
import { setTimeout } from 'node:timers/promises'
import { makeScratch } from '#e2e/support/scratch.ts'
import manifest from '#package' with { type: 'json' }
import { interleave, median, type Row } from './harness/measure.ts'

const IDLE_MS = 1000

async function startAndIdle(env: NodeJS.ProcessEnv): Promise<{ ready_ms: number; resident_mb: number }> {
  const start = performance.now()
  const child = spawn(process.execPath, [manifest.bin.modelbay, 'serve', '--json'], { env })
  const closed = once(child, 'close')
  try {
    const [line] = await Promise.race<Promise<unknown[]>[]>([once(child.stdout, 'data'), closed])
    const ready_ms = performance.now() - start
    if (!String(line).includes('admin_url')) throw new Error(`serve did not start: ${String(line)}`)
    await setTimeout(IDLE_MS)
    const kibibytes = Number(execFileSync('ps', ['-o', 'rss=', '-p', String(child.pid)], { encoding: 'utf8' }))
    return { ready_ms, resident_mb: (kibibytes * 1024) / 1e6 }
  } finally {
    child.kill()
    await closed
  }
}

export default async function serve(): Promise<Row[]> {
  await using scratch = await makeScratch()
  const { runs } = await interleave({ runs: () => startAndIdle(scratch.env) }, 9)
  return [
    { work: 'modelbay serve, ready', measured: median(runs.map((run) => run.ready_ms)), target: 300, unit: 'ms' },
    {
      work: 'modelbay serve, idle memory',
      measured: median(runs.map((run) => run.resident_mb)),
      target: 100,
      unit: 'MB',
    },
  ]
}
