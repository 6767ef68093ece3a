import { chromium } from '@playwright/test'
import { PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { serveTo } from '#e2e/support/window/hosts.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import config from '../playwright.config.ts'
import { median, type Row, SCALE } from './harness/measure.ts'

const MODELS = 2000 * SCALE
const ROUNDS = 9
/** No person acts sooner on what has just been drawn. */
const REACTION_MS = 250

/** In the page: from an input until the frame that shows other rows has been drawn. */
async function respond(query: string | null): Promise<number> {
  const rows = (): unknown => document.querySelector('tbody')?.textContent
  const before = rows()
  const start = performance.now()
  if (query === null) document.querySelector<HTMLElement>('thead button')?.click()
  else {
    const box = document.querySelector<HTMLInputElement>('[type=search]')
    box?.setRangeText(query)
    box?.dispatchEvent(new Event('input', { bubbles: true }))
  }
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)))
  if (rows() === before) throw new Error('The table did not change.')
  return performance.now() - start
}

export default async function modelsPage(): Promise<Row[]> {
  await using server = await startContractServer()
  await using store = await openTestApp()
  // Passed, failed and untested models of every protocol, so that no row can be drawn from the one before it.
  for (let nth = 0; nth < MODELS; nth++) {
    const protocol = PROTOCOL_IDS[nth % PROTOCOL_IDS.length] ?? 'openai_chat_completions'
    const model = modelAt(server, protocol, { name: `relay${nth % 11}x-model-${nth}` })
    if (nth % 3 === 0) await store.addInService(model)
    else {
      const { id } = await store.app.models.create(DEFAULT_WORKSPACE, { ...model, keys: ['a-wrong-key'] })
      if (nth % 3 === 1) await store.app.verifier.verify(DEFAULT_WORKSPACE, { id }, {})
    }
  }
  await using browser = await chromium.launch(config.use?.launchOptions)
  const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1280, height: 800 } })
  const host = await serveTo(page, store.env)
  const samples = { load: [] as number[], search: [] as number[], sort: [] as number[] }
  try {
    await page.addInitScript(() => {
      const watch = (): unknown =>
        document.querySelector('tbody a') ? performance.mark('usable') : requestAnimationFrame(watch)
      watch()
    })
    await host.load()
    await page.getByRole('table').waitFor()
    for (let round = 0; round < ROUNDS; round++) {
      await page.reload()
      const usable = await page.waitForFunction(() => performance.getEntriesByName('usable')[0]?.startTime)
      samples.load.push(Number(await usable.jsonValue()))
      await page.waitForTimeout(REACTION_MS)
      samples.sort.push(await page.evaluate(respond, null))
      await page.waitForTimeout(REACTION_MS)
      samples.search.push(await page.evaluate(respond, 'relay3x'))
    }
  } finally {
    await host.close()
  }
  const work = `Models page, ${MODELS} models`
  return [
    { work: `${work}, usable`, measured: median(samples.load), target: 500 * SCALE, unit: 'ms', note: 'from a reload' },
    { work: `${work}, search`, measured: median(samples.search), target: 50 * SCALE, unit: 'ms' },
    { work: `${work}, sort`, measured: median(samples.sort), target: 50 * SCALE, unit: 'ms' },
  ]
}
