import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import manifest from '#package' with { type: 'json' }
import { AGENT_IDS } from '#shared/agents.ts'
import { interleave, median, type Row } from './harness/measure.ts'

const ROUNDS = 7

/** The time until the program first prints. */
async function startMs(program: string, args: string[], env: NodeJS.ProcessEnv): Promise<number> {
  const start = performance.now()
  const child = spawn(program, args, { env, stdio: ['ignore', 'pipe', 'inherit'] })
  const closed = once(child, 'close')
  await Promise.race([once(child.stdout, 'data'), closed])
  const elapsed = performance.now() - start
  const [status] = (await closed) as [number | null]
  if (status !== 0) throw new Error(`${program} ${args.join(' ')} ended with ${status}.`)
  return elapsed
}

/** Each agent is a script that prints at once, so that only `run` is measured. */
export default async function run(): Promise<Row[]> {
  await using server = await startContractServer()
  await using core = await openTestApp()
  await core.addInService(modelAt(server, 'openai_chat_completions'))
  const env = { ...core.env, PATH: core.home }

  const added: [agent: string, ms: number][] = []
  for (const id of AGENT_IDS) {
    await writeFile(join(core.home, id), '#!/bin/sh\necho started\n', { mode: 0o700 })
    const { alone, through } = await interleave(
      {
        alone: () => startMs(id, [], env),
        through: () => startMs(process.execPath, [manifest.bin.modelbay, 'run', id], env),
      },
      ROUNDS,
    )
    added.push([id, median(through) - median(alone)])
  }
  const measured = Math.max(...added.map(([, ms]) => ms))
  const note = `the slowest of ${added.map(([id, ms]) => `${id} ${ms.toFixed(0)}`).join(', ')}`
  return [{ work: "modelbay run, added to an agent's start", measured, target: 400, unit: 'ms', note }]
}
