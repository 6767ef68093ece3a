import type { Page } from '@playwright/test'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, expectAccessible, field, heading, turnGatewayOn } from '#e2e/support/window/steps.ts'
import { callOf, MINUTE_MS } from '#e2e/support/window/traffic.ts'
import { modelAt } from '#e2e/support/test-app.ts'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { RATE_LIMITED } from '#main/activity/testing/calls.ts'

const HOSTILE = '<img src=x onerror=alert(1)> **{{name}}** $t(activity.title)'

const rows = (ui: Page) => ui.getByRole('table', { name: 'Log' }).locator('tbody').getByRole('row')
const story = (ui: Page) => ui.getByRole('dialog')
const steps = (ui: Page) => story(ui).getByRole('list', { name: 'Requests' }).locator('> li')
const figure = (ui: Page, name: string) => ui.locator(`dt:text-is("${name}") + dd`).first()
const openActivity = (ui: Page) => ui.getByRole('link', { name: 'Activity', exact: true }).click()

/** Starts the gateway, and gives a function that calls it as the token `editor` and gives the status. */
async function connectEditor(ui: Page, seed) {
  const token = await seed.token('editor')
  await seed.open('gateway')
  const url = await turnGatewayOn(ui)
  return async (fields: object, path = '/v1/chat/completions') => {
    const reply = await fetch(url + path, {
      method: 'POST',
      headers: { authorization: `Bearer ${token}`, 'content-type': 'application/json' },
      body: JSON.stringify({ messages: [{ role: 'user', content: 'Hi' }], ...fields }),
    })
    await reply.text()
    return reply.status
  }
}

test('a wrong name in an embeddings call is offered embedding models', async ({ ui, seed }) => {
  await seed.model('main')
  await seed.model('vectors', { kind: 'embedding' })
  const call = await connectEditor(ui, seed)
  const embed = () => call({ model: 'ada', input: 'a' }, '/v1/embeddings')
  expect(await embed()).toBe(404)
  await openActivity(ui)
  await rows(ui).filter({ hasText: 'ada' }).click()
  await expect(field(ui, 'Model to use for this name').locator('option')).toHaveText([/^vectors/])
  await button(ui, 'Map this name').click()
  await expect(story(ui).getByRole('status')).toContainText('editor now gets vectors')
  expect(await embed()).toBe(200)
})

test('a wrong model name is explained and mapped, and the map can be edited', async ({ ui, seed }) => {
  await seed.model('main')
  const call = await connectEditor(ui, seed)
  expect(await call({ model: HOSTILE })).toBe(404)
  await openActivity(ui)
  await rows(ui).filter({ hasText: HOSTILE }).click()
  await expect(story(ui).getByRole('alert')).toContainText(`No model or route is named “${HOSTILE}”.`)
  await expect(story(ui)).toContainText('before anything was sent')
  await expectAccessible(ui)
  await button(ui, 'Map this name').click()
  await expect(story(ui).getByRole('status')).toHaveText(
    'editor now gets the default model when it asks for this name.',
  )
  expect(await call({ model: HOSTILE })).toBe(200)

  await seed.open('gateway')
  await button(ui, 'Edit editor').click()
  await expect(field(ui, 'Name or pattern of mapping 1')).toHaveValue(HOSTILE)
  await button(ui, 'Add a mapping').click()
  await button(ui, 'Save access token').click()
  await expect(ui.getByRole('alert')).toContainText('Model mapping 2 needs a name or a pattern')
  await field(ui, 'Name or pattern of mapping 2').fill('*haiku*')
  await field(ui, 'Model for mapping 2').selectOption('main')
  await expectAccessible(ui)
  await button(ui, 'Remove mapping 1').click()
  await button(ui, 'Save access token').click()
  await expect(ui.getByText('*haiku* → main')).toBeVisible()
  expect([await call({ model: 'claude-haiku-9' }), await call({ model: HOSTILE })]).toEqual([200, 404])
})

test("a refused tool schema is explained in the endpoint's own words, as text", async ({ ui, seed, server }) => {
  await seed.model('main')
  const call = await connectEditor(ui, seed)
  const message = `Invalid schema for function 'search': 'format' is not permitted. ${HOSTILE}`
  server.respond(() => ({ error: { status: 400, message } }))
  const parameters = { type: 'object', properties: { at: { type: 'string', format: 'uri' } } }
  await call({ model: 'main', tools: [{ type: 'function', function: { name: 'search', parameters } }] })
  await openActivity(ui)
  await button(ui, '1 failed').click()
  await expect(rows(ui)).toHaveCount(1)
  await rows(ui).click()
  await expect(story(ui).getByRole('alert')).toContainText("The endpoint refused a tool's schema")
  await expect(steps(ui).last().getByRole('figure')).toContainText(message)
  await expect(story(ui).locator('img')).toHaveCount(0)
})

test('a dead key in a pool is named by its place', async ({ ui, seed }) => {
  const server = await startContractServer({ key: null })
  try {
    const keys = ['pool-key-one', 'pool-key-two']
    await seed.model('pool', modelAt(server, 'openai_chat_completions', { name: 'pool', keys, no_key: undefined }))
    const call = await connectEditor(ui, seed)
    const refusal = { error: { status: 401, message: `Incorrect API key: ${keys[1]}` } }
    server.respond(({ headers }) => (headers.authorization?.endsWith('two') ? refusal : undefined))
    expect([await call({ model: 'pool' }), await call({ model: 'pool' })]).toEqual([200, 200])
  } finally {
    await server.close()
  }
  await openActivity(ui)
  await rows(ui).filter({ hasText: '2 requests' }).click()
  await expect(story(ui).getByRole('status')).toContainText('Key 2 failed on pool, so key 1 was tried.')
  await expect(steps(ui)).toHaveText([/API key 2Failed · 401.*Incorrect API key/, /API key 1OK/])
  await expect(story(ui)).not.toContainText('pool-key-two')
  await story(ui).getByRole('link', { name: 'Open its API keys' }).click()
  await expect(ui.getByRole('list', { name: 'API keys' })).toBeVisible()
})

test('a failover tells who was tried, and counts under the member that failed', async ({ ui, seed, server }) => {
  await seed.model('first')
  await seed.model('second', { protocol: 'anthropic_messages' })
  await seed.route('best', ['first', 'second'])
  const call = await connectEditor(ui, seed)
  server.script({ error: { status: 500, message: 'Shard nine is flooded' } })
  expect(await call({ model: 'best' })).toBe(200)
  await openActivity(ui)
  const failedOver = rows(ui).filter({ hasText: 'Failed over' })
  await expect(failedOver).toContainText('best → second')
  await failedOver.click()
  await expect(story(ui).getByRole('status')).toContainText('first failed, so the route went on to second.')
  await expect(steps(ui)).toHaveText([/firstFailed · 500.*Shard nine is flooded/, /secondOK/])
  await expectAccessible(ui)

  await ui.keyboard.press('Escape')
  await ui.getByText('By model').click()
  await ui
    .getByRole('list', { name: 'By model' })
    .getByRole('button', { name: /first.*1 failed/ })
    .click()
  await expect(figure(ui, 'Success rate').locator('+ dd')).toHaveText('1 failed')
  await button(ui, 'More filters').click()
  await field(ui, 'Route').selectOption('best')
  await expect(rows(ui)).toHaveText([/Failed over/])
})

test('one failure among 1,500 calls takes one click, and the address keeps the place', async ({
  ui,
  seed,
  scratch,
}) => {
  await ui.setViewportSize({ width: 900, height: 600 })
  const start = Date.now() - 40 * MINUTE_MS
  await withApp(scratch, ({ callLog }) => {
    callLog.record(callOf({ ...RATE_LIMITED, model_name: 'a/b & c', started_at: start }))
    callLog.record(callOf({ outcome: 'empty', started_at: start + 5 * MINUTE_MS }))
    for (let n = 0; n < 1500; n++) callLog.record(callOf({ started_at: start + 10 * MINUTE_MS + n * 1000 }))
  })
  await seed.open(`activity/calls/period_ms=${60 * MINUTE_MS}&outcome=bogus&from=%&call=`)
  await expect(figure(ui, 'Calls')).toHaveText('1,502')
  await expect(rows(ui).nth(3)).toBeInViewport({ ratio: 1 })
  await button(ui, '1 failed').click()
  await expect(rows(ui)).toHaveText([/a\/b & c.*limiting requests/])
  await field(ui, 'Model').selectOption('a/b & c')
  await rows(ui).click()
  await ui.reload()
  await expect(story(ui).getByRole('alert')).toContainText('Wait a moment')
  await ui.goBack()
  await expect(story(ui)).toBeHidden()
  await expect(field(ui, 'Model')).toHaveValue('a/b & c')
  await button(ui, 'Clear').click()

  await ui.getByRole('button', { name: 'MODEL_RATE_LIMITED' }).click()
  await expect(rows(ui)).toHaveCount(1)
  await button(ui, 'Remove the filter Error code: MODEL_RATE_LIMITED').click()
  await button(ui, '1 empty').click()
  await expect(rows(ui)).toHaveText([/Empty/])
  await figure(ui, 'Calls').getByRole('button').click()
  await expect(figure(ui, 'Calls')).toHaveText('1,502')

  const bar = ui.locator('.recharts-bar-rectangle path').nth(5)
  await bar.hover()
  await expect(ui.locator('.recharts-tooltip-wrapper')).toBeVisible()
  await bar.click()
  await expect(ui.getByRole('button', { name: /^Remove the filter .* – / })).toBeVisible()
  await expect(figure(ui, 'Calls')).toHaveText(/^[1-9]\d$/)
  await expectAccessible(ui)

  await seed.open('activity/calls/call=nonsense')
  await expect(story(ui)).toContainText('no such call')
})

test('folded refusals say how many they are, and one model gets no controls for many', async ({
  ui,
  seed,
  scratch,
}) => {
  await withApp(scratch, ({ callLog }) => {
    const refusal = { outcome: 'failed', error_code: 'GATEWAY_BUSY', requests: [], repeats: 1200 } as const
    callLog.record({ ...callOf({}), ...refusal, call_id: undefined, started_at: Date.now() })
  })
  await seed.open('activity')
  await expect(figure(ui, 'Calls')).toHaveText('1,200')
  await expect(ui.getByRole('search').getByRole('combobox')).toHaveCount(2)
  await expect(heading(ui, 'By provider')).toHaveCount(0)
  await rows(ui).filter({ hasText: '×1,200' }).click()
  await expect(story(ui)).toContainText('covers 1,200 calls')
})
