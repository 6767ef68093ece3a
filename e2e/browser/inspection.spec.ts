import { readFile } from 'node:fs/promises'
import { allPassingBut, findingOf, inspectionOf } from '#e2e/support/inspections.ts'
import type { Scratch } from '#e2e/support/scratch.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { withApp } from '#e2e/support/window/seed.ts'
import { button, chooseAction, expectAccessible, field, heading } from '#e2e/support/window/steps.ts'
import { openLog } from '#main/log/logger.ts'
import { openStore } from '#main/store/store.ts'
import { saveInspection } from '#main/store/tables/inspections.ts'
import type { Finding } from '#shared/inspection.ts'
import type { ModelView } from '#shared/models.ts'

const recall = [
  { tokens: 1000, recalled: [true, true, true] },
  { tokens: 8000, recalled: [false, false, true] },
]
const cut = findingOf('context', 'fault', {
  claimed: 128_000,
  measured: 2048,
  evidence: [{ key: '<b>Cut</b>' }],
  data: { recall },
})

async function keep({ home }: Scratch, model: ModelView, findings: Finding[]): Promise<void> {
  const store = await openStore(home, openLog(home))
  await store.write((db) => saveInspection(db, model, inspectionOf(findings, { model_id: model.id })))
  await store.close()
}

test('a card puts faults first, keeps them after a partial inspection, and is saved in Chinese', async ({
  ui,
  seed,
  scratch,
}) => {
  const model = await seed.model('relay')
  await keep(scratch, model, allPassingBut(cut))
  await keep(scratch, model, [findingOf('identity', 'ok')])
  await seed.open()
  await ui.getByRole('link', { name: 'Report card of relay: 1 fault found' }).click()
  await expect(heading(ui, '1 fault found')).toBeVisible()
  const first = ui.getByRole('list', { name: 'Findings' }).getByRole('listitem').first()
  await expect(first).toContainText(/Fault.*Claimed 128,000.*Measured 2,048/)
  await first.locator('summary').click()
  await expect(first.getByText('<b>Cut</b>')).toBeVisible()
  await expect(ui.getByRole('region', { name: 'Recall by position in the prompt' })).toContainText('8,0001/3')
  await expectAccessible(ui)

  await withApp(scratch, async ({ models, settings }) => {
    await models.edit('default', { id: model.id }, { model: 'another' })
    await settings.update({ language: 'zh-CN' })
  })
  await seed.open(`models/card/${model.id}`)
  await expect(ui.getByText('这份报告已过时')).toBeVisible()
  await expect(button(ui, '重新体检')).toHaveAccessibleDescription('模型须先通过测试才能体检。')
  await expectAccessible(ui)
  test.skip(process.env.MODELBAY_E2E === 'electron', 'Only a browser downloads.')
  await button(ui, '保存为网页').click()
  const [download] = await Promise.all([ui.waitForEvent('download'), button(ui, '下载').click()])
  expect(await readFile(await download.path(), 'utf8')).toMatch(/报告已过时[^]*发现 1 个问题/)
})

test('an inspection shows its cost first, starts once, survives a reload and stops', async ({ ui, seed, server }) => {
  const { id } = await seed.model('relay', { user_facts: { price: { input: 1, output: 2 } } })
  await seed.open()
  server.clear()
  server.respond(() => ({ end: 'hang' }))
  await chooseAction(ui, 'relay', 'Report card')
  await button(ui, 'Inspect').click()
  await expect(ui.getByRole('dialog')).toContainText(/About \$.*Stops at \$0\.50/)
  await ui.getByText('Options', { exact: true }).click()
  const cap = field(ui, 'Cost cap for each model, in US dollars')
  await cap.fill('none')
  await expect(button(ui, 'Start inspection')).toBeDisabled()
  await cap.fill('2')
  await expect(ui.getByRole('dialog')).toContainText('Stops at $2.00')
  await expectAccessible(ui)
  expect(server.requests).toEqual([])

  await button(ui, 'Start inspection').dblclick()
  await server.received(0)
  // A quick reload returns to the plan's place, and an alert links there.
  await seed.open(`models/inspect/${id}`)
  await expect(ui.getByRole('region', { name: 'Inspection progress' })).toContainText('0 of 15 checks done')
  await button(ui, 'Stop').click()
  await expect(heading(ui, 'Is this endpoint what it claims to be?')).toBeVisible()
  expect(server.requests).toHaveLength(1)
})

test('a comparison names the model to use, and offers to inspect one without a report card', async ({
  ui,
  seed,
  scratch,
}) => {
  await keep(scratch, await seed.model('honest'), allPassingBut())
  await keep(scratch, await seed.model('cheat'), allPassingBut(cut))
  await seed.model('new')
  await seed.open()
  for (const name of ['honest', 'cheat', 'new']) await field(ui, `Select ${name}`).check()
  await button(ui, 'Compare').click()
  await expect(heading(ui, 'No fault found in honest')).toBeVisible()
  await expect(ui.getByText('Faults were found in cheat. There are not enough results for new.')).toBeVisible()
  await expectAccessible(ui)
  await button(ui, 'Inspect 1 without a report card').click()
  await expect(ui.getByRole('dialog', { name: 'Inspect new' })).toContainText('Price unknown')
})

test('one click in the wizard inspects the dishonest demo', async ({ ui }) => {
  await button(ui, 'Inspect a dishonest endpoint').click()
  await expect(ui.getByRole('list', { name: 'Findings' })).toContainText(/Fault.*Claimed gpt-4o/)
})
