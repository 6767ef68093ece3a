// What a whole inspection costs, and whether its longest prompt stalls a stream through the built `serve`.
import { setTimeout as sleep } from 'node:timers/promises'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { findingsOf } from '#e2e/support/findings.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { readingModel, type ReadingTraits } from '#e2e/support/reading-model.ts'
import type { Inspection } from '#shared/inspection.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import type { Row } from './harness/measure.ts'
import { watchStream } from './harness/watched-stream.ts'

const PROTOCOL = 'openai_responses'
/** Free, so that no cap cuts the inspection short. */
const price = { input: 0, output: 0 }

const ENDPOINTS: Record<string, ReadingTraits> = {
  'is honest': { window: 32_000 },
  'cuts at 26,000': { window: 26_000, cut: (tokens, window) => tokens.slice(-window), bills: (_, sent) => sent },
  'refuses at 29,000 and names no limit': { window: 29_000 },
}

export default async function inspection(): Promise<Row[]> {
  await using core = await openTestApp()
  await using server = await startContractServer()
  const add = (name: string, context_window: number): Promise<{ id: string }> =>
    core.addInService(modelAt(server, PROTOCOL, { name, user_facts: { context_window, price } }))
  const latestOf = async ({ id }: { id: string }): Promise<Inspection | undefined> =>
    (await core.app.inspections.list(workspace, { id }))[0]
  await using watched = await watchStream(core)
  const [usual, huge] = [await add('usual', 32_000), await add('huge', 1_050_000)]

  const rows: Row[] = []
  for (const [what, traits] of Object.entries(ENDPOINTS)) {
    server.respond(readingModel(traits))
    await findingsOf(core, usual)
    const { input_tokens = Infinity, requests } = (await latestOf(usual)) ?? {}
    const work = `A whole inspection of a 32,000-token model that ${what}`
    rows.push({ work, measured: input_tokens, target: 150_000, unit: 'tokens', note: `${requests} requests` })
  }

  server.respond(readingModel())
  await watched.longestGap()
  await watched.ask('inspections/start', { workspace, ids: [huge.id], only: ['context'] })
  while (!(await latestOf(huge))) await sleep(200)
  rows.push({
    work: 'Longest gap in a stream while a million-token prompt is built and sent',
    measured: await watched.longestGap(),
    target: 50,
    unit: 'ms',
    note: (await latestOf(huge))?.findings[0]?.summary,
  })
  return rows
}
