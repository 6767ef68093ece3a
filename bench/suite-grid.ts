import { chromium } from '@playwright/test'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { serveTo } from '#e2e/support/window/hosts.ts'
import { DEFAULT_WORKSPACE } from '#shared/models.ts'
import type { SuiteCase } from '#shared/suite-file.ts'
import config from '../playwright.config.ts'
import { type Row, SCALE } from './harness/measure.ts'

const CASES = 1000 * SCALE
const MODELS = 10
const RUN_TIMEOUT_MS = 600_000

/** In the page: scrolls to the end as fast as a flick of the wheel, and gives the longest frame. */
async function scrollThrough(scroller: Element): Promise<number> {
  const frame = (): Promise<number> => new Promise(requestAnimationFrame)
  let worst = 0
  for (let last = await frame(); scroller.scrollTop + scroller.clientHeight < scroller.scrollHeight - 1;) {
    scroller.scrollBy(0, 120)
    const now = await frame()
    worst = Math.max(worst, now - last)
    last = now
  }
  return worst
}

export default async function suiteGrid(): Promise<Row[]> {
  await using server = await startContractServer()
  await using store = await openTestApp()
  for (let nth = 0; nth < MODELS; nth++)
    await store.addInService(modelAt(server, 'openai_chat_completions', { name: `model-${nth}` }))
  server.respond(() => ({ answer: { text: server.requests.length % 3 ? 'yes' : 'no' } }))
  const tests = Array.from({ length: CASES }, (_, nth): SuiteCase => ({
    vars: { prompt: `Question ${nth}` },
    assert: [{ type: 'equals', value: 'yes' }],
  }))
  const { stored } = await store.app.suites()
  await stored.create(DEFAULT_WORKSPACE, 'Large', { prompts: [], defaultTest: { vars: {}, assert: [] }, tests })

  await using browser = await chromium.launch(config.use?.launchOptions)
  const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1440, height: 900 } })
  const host = await serveTo(page, store.env)
  try {
    await host.load()
    await page.getByRole('link', { name: 'Suites' }).click()
    await page.getByRole('link', { name: 'Large' }).click()
    await page.getByRole('button', { name: 'Run', exact: true }).click()
    for (let nth = 0; nth < MODELS; nth++) await page.getByRole('checkbox').nth(nth).check()
    await page.getByRole('button', { name: 'Run (' }).click()
    await page.getByText(`of ${(CASES * MODELS).toLocaleString('en')} passed`).waitFor({ timeout: RUN_TIMEOUT_MS })
    const measured = await page.getByRole('region', { name: 'Results by case' }).evaluate(scrollThrough)
    await page.getByText(`Question ${CASES - 1}`).waitFor()
    return [
      { work: `Suite grid of ${CASES} by ${MODELS}, longest frame of a scroll`, measured, target: 50, unit: 'ms' },
    ]
  } finally {
    await host.close()
  }
}
