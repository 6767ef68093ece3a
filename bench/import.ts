import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { makeScratch } from '#e2e/support/scratch.ts'
import { type App, createApp } from '#main/app.ts'
import { APP_SECRET, writeStaffDeck } from '#main/transfer/testing/staffdeck-file.ts'
import { DEFAULT_WORKSPACE as workspace } from '#shared/models.ts'
import { elapsedMs, interleave, median, type Row, SCALE } from './harness/measure.ts'

const NAMES = Array.from({ length: 2000 * SCALE }, (_, nth) => `model-${nth}`)
const ENDPOINT = { api_protocol: 'openai_chat_completions', base_url: 'https://relay.example/v1' }
const VARIABLES = { APP_SECRET, MODELBAY_RELAY_EXAMPLE_API_KEY: 'a-key-for-every-model' }

/** Times one import into an empty store. */
async function timeImport(path: string, afterwards?: (app: App) => Promise<unknown>): Promise<number> {
  await using scratch = await makeScratch()
  const app = await createApp({ version: '0.0.0', home: scratch.home, env: { ...scratch.env, ...VARIABLES } })
  try {
    // From the sources, the worker thread spends a second on stripping types, which the build does not.
    await app.transfer.importForWindow({ workspace, path: `${path}.absent`, dry_run: true }).catch(() => {})
    const ms = await elapsedMs(() => app.transfer.importFile({ workspace, path, dry_run: false }))
    if ((await app.models.list(workspace)).length !== NAMES.length) throw new Error(`${path} did not import whole.`)
    await afterwards?.(app)
    return ms
  } finally {
    await app.close()
  }
}

export default async function importing(): Promise<Row[]> {
  await using files = await makeScratch()
  const [json, yaml, db] = [join(files.home, 'a.json'), join(files.home, 'a.yaml'), join(files.home, 'a.db')]
  const models = NAMES.map((name) => ({ ...ENDPOINT, name, model: name, protocol_options: { seed: 7 } }))
  await writeFile(json, JSON.stringify({ models }, null, 2))
  await timeImport(json, ({ transfer }) => transfer.exportFile({ workspace, path: yaml, format: 'litellm' }))
  writeStaffDeck(
    db,
    NAMES.map((name) => ({ name, extra_body_json: '{"top_k": 5}' })),
  ).close()

  const samples = await interleave(
    { 'Modelbay JSON': () => timeImport(json), LiteLLM: () => timeImport(yaml), StaffDeck: () => timeImport(db) },
    5,
  )
  return Object.entries(samples).map(([format, times]) => ({
    work: `Import ${NAMES.length} models, ${format}`,
    measured: median(times),
    target: 1000 * SCALE,
    unit: 'ms',
  }))
}
