// How long `modelbay eval` takes, and whether a large run stalls a stream through the built `serve`.
import { execFile } from 'node:child_process'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { setTimeout as sleep } from 'node:timers/promises'
import { promisify } from 'node:util'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import manifest from '#package' with { type: 'json' }
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import type { SuiteFile } from '#shared/suite-file.ts'
import type { RunGrid, RunSummary, StoredSuite } from '#shared/suites.ts'
import type { Row } from './harness/measure.ts'
import { watchStream } from './harness/watched-stream.ts'

function suiteOf(length: number): SuiteFile {
  return {
    prompts: ['Question {{number}}'],
    defaultTest: { vars: {}, assert: [{ type: 'contains', value: 'Oslo' }] },
    tests: Array.from({ length }, (_, number) => ({ vars: { number: String(number) }, assert: [] })),
  }
}

export default async function suites(): Promise<Row[]> {
  await using core = await openTestApp()
  await using server = await startContractServer()
  await using watched = await watchStream(core)
  const models = []
  for (let number = 0; number < 10; number++)
    models.push(await core.addInService(modelAt(server, 'openai_chat_completions', { name: `m${number}` })))

  const file = join(core.home, 'suite.json')
  await writeFile(file, JSON.stringify(suiteOf(30)))
  server.respond(() => ({ answer: { text: 'Oslo' }, wait: 300 }))
  const six = models.slice(0, 6).map(({ name }) => name)
  const start = performance.now()
  await promisify(execFile)(process.execPath, [manifest.bin.modelbay, 'eval', file, '-m', six.join(',')], {
    env: core.env,
  })
  const seconds = (performance.now() - start) / 1000

  server.respond(() => ({ answer: { text: 'Oslo' }, wait: 20 }))
  const suite = await watched.ask<StoredSuite>('suites/create', { workspace, name: 'large', suite: suiteOf(1000) })
  await watched.longestGap()
  const model_ids = models.map(({ id }) => id)
  let run = await watched.ask<RunSummary>('suites/run', { workspace, id: suite.id, model_ids })
  while (run.status === 'running') {
    await sleep(1000)
    server.requests.length = 0
    run = await watched.ask<RunGrid>('suites/grid', { workspace, id: run.id })
  }
  const passed = run.models.reduce((sum, score) => sum + score.passed, 0)
  return [
    {
      work: 'modelbay eval: 30 cases on 6 models that answer in 300 ms',
      measured: seconds,
      target: 5,
      unit: 's',
      note: 'all at one server',
    },
    {
      work: 'Longest gap in a stream while 1,000 cases run on 10 models',
      measured: await watched.longestGap(),
      target: 50,
      unit: 'ms',
      note: `${passed} passed`,
    },
  ]
}
