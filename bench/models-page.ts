import { chromium } from '@playwright/test'
import {
  type ContractServer,
  MODEL_ID,
  PROTOCOL_IDS,
  startContractServer,
  TEST_KEY,
} from '#e2e/support/contract-server/index.ts'
import { openTestApp, type TestApp } from '#e2e/support/test-app.ts'
import { serveTo } from '#e2e/support/window/hosts.ts'
import { DEFAULT_WORKSPACE, type NewModel } from '#shared/models.ts'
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

/** Passed, failed and untested models of every protocol, so that no row can be drawn from the one before it. */
async function seed({ app }: TestApp, server: ContractServer, providers: number): Promise<void> {
  const base_urls = Object.fromEntries(PROTOCOL_IDS.map((id) => [id, server.baseUrl(id)]))
  for (let nth = 0; nth < MODELS; nth++) {
    const account = nth % providers
    const provider = `account-${account}`
    const keys = [account % 3 === 1 ? `a-wrong-key-${account}` : TEST_KEY]
    if (nth < providers) await app.providers.create(DEFAULT_WORKSPACE, { name: provider, base_urls, keys })
    const api_protocol = PROTOCOL_IDS[(nth + Math.floor(nth / providers)) % PROTOCOL_IDS.length]
    const model = { name: `relay${nth % 11}x-model-${nth}`, provider, api_protocol, model: MODEL_ID } as NewModel
    const { id } = await app.models.create(DEFAULT_WORKSPACE, model)
    if (nth % 3 < 2) await app.verifier.verify(DEFAULT_WORKSPACE, { id }, { activate: true, enable: true })
  }
}

export default async function modelsPage(): Promise<Row[]> {
  return [...(await measure(40)), ...(await measure(2000))]
}

async function measure(providers: number): Promise<Row[]> {
  await using server = await startContractServer()
  await using store = await openTestApp()
  await seed(store, server, providers)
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
  const work = `Models page, ${MODELS} models of ${providers} providers`
  return [
    { work: `${work}, usable`, measured: median(samples.load), target: 500 * SCALE, unit: 'ms', note: 'from a reload' },
    { work: `${work}, search`, measured: median(samples.search), target: 50 * SCALE, unit: 'ms' },
    { work: `${work}, sort`, measured: median(samples.sort), target: 50 * SCALE, unit: 'ms' },
  ]
}
