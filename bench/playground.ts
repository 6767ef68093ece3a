import { setTimeout as sleep } from 'node:timers/promises'
import { chromium } from '@playwright/test'
import { type Chunk, encodeFrames, startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt, openTestApp } from '#e2e/support/index.ts'
import { serveTo } from '#e2e/support/window/hosts.ts'
import config from '../playwright.config.ts'
import { type Row, SCALE } from './harness/measure.ts'

const PROTOCOL = 'openai_chat_completions'
const PACED_TOKENS = 20_000
/** Those beyond the paced ones come first, all at once. */
const TOKENS = PACED_TOKENS * SCALE
const TOKEN_MS = 5
const SETTLE_MS = 2000
const MARK = 'HALT'

/** The token at each position, for four shapes of reply. */
const SHAPES: Record<string, (at: number) => string> = {
  article: (at) => ({ 0: '\n\n## Part\n\n', 30: ' **bold**', 60: '\n\n- item', 80: '\n- `code`' })[at % 100] ?? ' word',
  paragraph: (at) => (at % 20 === 19 ? ' end.' : ' word'),
  code: (at) => (at === 0 ? '```js\n' : at % 10 === 0 ? ';\n' : ' name'),
  table: (at) => (at === 0 ? '| a | b |\n|---|---|\n|' : ({ 0: ' |\n|', 6: ' |' }[at % 12] ?? ' cell')),
}

/** Each hold ends at a fixed time after the start, so that late timers do not slow the stream. */
function paced(shape: (at: number) => string, start: Promise<void>): Chunk[] {
  const tokens = Array.from({ length: TOKENS }, (_, at) => shape(at))
  const text = [`${tokens.slice(0, -PACED_TOKENS).join('')} ${MARK} `, ...tokens.slice(-PACED_TOKENS)]
  const frames = encodeFrames(PROTOCOL, { text }, {})
  const rushed = frames.findIndex((frame) => frame.includes(MARK))
  return frames.flatMap((frame, at) =>
    at <= rushed ? [frame] : [start.then(() => sleep((at - rushed) * TOKEN_MS)), frame],
  )
}

export default async function playground(): Promise<Row[]> {
  await using server = await startContractServer()
  await using store = await openTestApp()
  const names = Object.keys(SHAPES)
  for (const name of names) await store.addInService(modelAt(server, PROTOCOL, { name }))
  const start = Promise.withResolvers<void>()
  server.script(...Object.values(SHAPES).map((shape) => ({ chunks: paced(shape, start.promise) })))

  await using browser = await chromium.launch(config.use?.launchOptions)
  const page = await browser.newPage({ locale: 'en-US', viewport: { width: 1440, height: 900 } })
  const host = await serveTo(page, store.env)
  try {
    await host.load()
    await page.getByRole('link', { name: 'Playground' }).click()
    for (const _ of names.slice(1)) await page.getByRole('button', { name: 'Compare' }).click()
    await page.getByLabel('Message', { exact: true }).fill('Write at length.')
    await page.keyboard.press('Enter')
    await page.waitForFunction((mark) => document.body.textContent.split(mark).length === 5, MARK, { polling: 500 })
    await sleep(SETTLE_MS)

    const longest = page.evaluate(async () => {
      const running = document.querySelectorAll('article [aria-busy=true]')
      if (running.length !== 4) throw new Error('Four replies should be running.')
      const frame = (): Promise<number> => new Promise(requestAnimationFrame)
      let worst = 0
      for (let last = await frame(); Array.from(running).some(({ ariaBusy }) => ariaBusy === 'true');) {
        const now = await frame()
        worst = Math.max(worst, now - last)
        last = now
      }
      return worst
    })
    start.resolve()
    const measured = await longest
    const complete = await page.getByText('Complete', { exact: true }).count()
    if (complete !== names.length) throw new Error(`Only ${complete} replies completed.`)
    const note = `${names.join(', ')}; ${TOKENS} tokens each, ${PACED_TOKENS} of them at 200 a second`
    return [{ work: 'Playground, longest frame of four streams', measured, target: 50 * SCALE, unit: 'ms', note }]
  } finally {
    await host.close()
  }
}
