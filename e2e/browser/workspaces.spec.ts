import { MODEL_ID } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, expectAccessible, field, heading, hold } from '#e2e/support/window/steps.ts'

test('workspaces share nothing, the choice is remembered, and a removed one gives way to the default', async ({
  ui,
  server,
  seed,
  modelbay,
}) => {
  const open = (name: string) => ui.getByRole('link', { name, exact: true }).click()
  async function pick(name: string) {
    await ui.getByRole('button', { name: /^Workspace: / }).press('Enter')
    await ui.getByRole('menu').getByText(name).press('Enter')
  }
  async function addToTeam() {
    const endpoint = ['--protocol', 'openai_responses', '--base-url', server.baseUrl('openai_responses')]
    await modelbay('add', 'theirs', ...endpoint, '--model', MODEL_ID, '--key-env', 'TEST_KEY', '--workspace', 'team')
    await modelbay('verify', 'theirs', '--activate', '--workspace', 'team')
  }

  await seed.model('mine')
  await seed.open()
  await open('Settings')
  await field(ui, 'New workspace').fill('default')
  await ui.keyboard.press('Enter')
  await expect(field(ui, 'New workspace')).toHaveAccessibleDescription(/already a workspace/)
  await field(ui, 'New workspace').fill('team')
  await ui.keyboard.press('Enter')
  await expect(button(ui, 'Delete team')).toBeVisible()
  await expectAccessible(ui)
  await addToTeam()

  await open('Playground')
  await field(ui, 'Message').fill('My draft')
  await pick('team')
  await expect(field(ui, 'Model').locator('option')).toHaveText([/^theirs/])
  await expect(field(ui, 'Message')).toHaveValue('')
  await field(ui, 'Message').fill('Their draft')
  await pick('default')
  await expect(field(ui, 'Message')).toHaveValue('My draft')
  await pick('team')
  await ui.reload()
  await expect(field(ui, 'Message')).toHaveValue('Their draft')

  await modelbay('token', 'create', 'editor', '--workspace', 'team')
  await pick('Manage workspaces')
  await button(ui, 'Delete team').click()
  await expect(ui.getByRole('alertdialog').getByRole('listitem')).toHaveText([
    /^1 model/,
    /^1 access token: editor/,
    /calls in Activity/,
  ])
  await expectAccessible(ui)
  await button(ui, 'Delete workspace').click()
  await expect(ui.getByRole('alertdialog')).toBeHidden()
  await expect(ui.getByRole('button', { name: /^Workspace: / })).toBeHidden()

  await modelbay('workspace', 'create', 'team')
  await addToTeam()
  await button(ui, 'Switch').click()
  await open('Playground')
  await expect(field(ui, 'Message')).toHaveValue('')
})

test('each tab keeps its workspace through a reload, and a new tab begins with the latest choice', async ({
  ui,
  seed,
  modelbay,
}) => {
  test.skip(process.env.MODELBAY_E2E === 'electron', 'The desktop app has one window.')
  await seed.open()
  await modelbay('workspace', 'create', 'team')
  async function newTab() {
    const tab = await ui.context().newPage()
    await tab.goto(ui.url())
    return tab
  }
  const second = await newTab()
  await button(second, 'Workspace: default').click()
  await second.getByRole('menuitemradio', { name: 'team' }).click()
  await Promise.all([ui.reload(), second.reload()])
  await expect(button(ui, 'Workspace: default')).toBeVisible()
  await expect(button(second, 'Workspace: team')).toBeVisible()
  await expect(button(await newTab(), 'Workspace: team')).toBeVisible()
})

test('a screen that is opened just after its workspace was removed gives way to the default', async ({
  ui,
  seed,
  modelbay,
}) => {
  await seed.open()
  await modelbay('workspace', 'create', 'team')
  // This tab hears no event of the removal.
  const tab = await ui.context().newPage()
  await hold(tab, 'events')
  await tab.goto(ui.url().replace(/#.*/, '#/in/team/models'))
  await expect(button(tab, 'Workspace: team')).toBeVisible()
  await modelbay('workspace', 'remove', 'team')
  await tab.getByRole('link', { name: 'Suites' }).click()
  await expect(heading(tab, 'Suites')).toBeVisible()
  await expect(button(tab, 'Workspace: team')).toBeHidden()
})
