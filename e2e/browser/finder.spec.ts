import { setUpMachine, writeInHome } from '#e2e/support/machine.ts'
import { test as base, expect } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, heading, hold } from '#e2e/support/window/steps.ts'

const test = base.extend<{ machine: Awaited<ReturnType<typeof setUpMachine>> }>({
  async machine({ scratch }, provide) {
    const machine = await setUpMachine(scratch)
    await provide(machine)
    await machine.close()
  },
  variables: ({ machine }, provide) => provide(machine.variables),
})

test('an existing set-up is verified in three clicks, with no typing', async ({ ui, machine, modelbay }) => {
  const { relay, other, local } = machine
  await ui.setViewportSize({ width: 900, height: 600 })
  const offer = ui.getByRole('button', { name: 'Find my models' })
  await expect(offer).toBeVisible()
  expect(local.requests).toEqual([])

  await offer.click()
  await expect(ui.getByRole('list', { name: 'Found on this computer' }).getByRole('listitem')).toHaveText([
    new RegExp(`Claude Code.*big, quick.*${new URL(relay.origin).host}.*1111`),
    new RegExp(`OPENAI_API_KEY.*${new URL(other.origin).host}.*2222`),
    /Ollama.*contract-model.*No API key/,
  ])
  expect([...relay.requests, ...other.requests]).toEqual([])
  await expectAccessible(ui)

  await button(ui, 'Import and test').click()
  await expect(heading(ui, '6 models are ready')).toBeVisible()
  await ui.reload()
  const models = ui.getByRole('list', { name: 'Imported models' }).getByRole('listitem')
  await expect(models.filter({ hasText: 'Default' })).toHaveText(/^big/)
  await expect(models.filter({ hasText: 'Fast' })).toHaveText(/^quick/)
  await expectAccessible(ui)

  await button(ui, 'Go to Models').click()
  await expect(heading(ui, 'Models')).toBeVisible()
  expect(await modelbay('list')).toMatchObject(
    Array.from({ length: 6 }, () => ({ trust_status: 'verified', in_service: true })),
  )
})

test('Settings takes only what is ticked, and marks it the next time', async ({ ui, machine }) => {
  await button(ui, 'Skip setup').click()
  await expect(heading(ui, 'Models')).toBeVisible()
  await ui.getByRole('button', { name: /^Import/ }).click()
  await ui.getByRole('button', { name: /^Find/ }).click()
  await ui.getByRole('checkbox', { name: 'Claude Code' }).uncheck()
  await ui.getByRole('checkbox', { name: 'OPENAI_API_KEY' }).uncheck()
  await button(ui, 'Import and test').click()
  await expect(ui.getByRole('dialog').getByRole('status')).toHaveText('2 passed')
  expect([...machine.relay.requests, ...machine.other.requests]).toEqual([])

  await button(ui, 'Close').click()
  await ui.getByRole('button', { name: /^Find/ }).click()
  await expect(ui.getByRole('checkbox', { name: /Ollama.*Already added/ })).toBeDisabled()
  await expect(ui.getByText('2 of 3 selected')).toBeVisible()
})

test('a file that changes is shown again, and an import does not pull back someone who left', async ({
  ui,
  scratch,
  machine,
}) => {
  await ui.getByRole('button', { name: 'Find my models' }).click()
  await expect(ui.getByText('3 of 3 selected')).toBeVisible()
  await writeInHome(scratch, '.claude/settings.json', '{ "env": ')
  await button(ui, 'Import and test').click()
  await expect(ui.getByText('has changed since the search')).toBeVisible()
  expect(machine.other.requests).toEqual([])
  await button(ui, 'Look again').click()
  await expect(ui.getByText('2 of 2 selected')).toBeVisible()

  const release = await hold(ui, 'finder/import')
  await button(ui, 'Import and test').click()
  await button(ui, 'Skip setup').click()
  await expect(heading(ui, 'Models')).toBeVisible()
  release()
  await expect(ui.getByText('4 passed')).toBeVisible()
  await expect(heading(ui, 'Models')).toBeVisible()
})

const bare = base.extend({ variables: {} })

bare('says so when nothing is found, and leads back', async ({ ui }) => {
  await ui.getByRole('button', { name: 'Find my models' }).click()
  await expect(ui.getByText('Nothing found')).toBeVisible()
  await button(ui, 'Back').click()
  await expect(heading(ui, 'Add your first provider')).toBeVisible()
})
