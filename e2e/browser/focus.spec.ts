// An answer from the core can come at any moment. It must neither move the focus nor undo what was typed meanwhile.
import { expect, test } from '#e2e/support/window/fixture.ts'
import { button, choose, chooseAction, connect, field, heading, hold, row } from '#e2e/support/window/steps.ts'

test('Settings leaves the focus in a field while its sections arrive', async ({ ui }) => {
  await expect(heading(ui, 'Add your first provider')).toBeVisible()
  const release = await hold(ui, 'about')
  await ui.evaluate(() => (location.hash = '#/settings/guard'))
  await field(ui, 'Minimum success rate (%)').fill('97.5')
  release()
  await expect(heading(ui, 'API key storage')).toBeAttached()
  await expect(field(ui, 'Minimum success rate (%)')).toBeInViewport()
  await ui.keyboard.press('Enter')
  await expect(ui.getByText('Thresholds saved')).toBeVisible()
})

test('what is typed during a save is kept', async ({ ui }) => {
  await button(ui, 'Skip setup').click()
  await ui.getByRole('link', { name: 'Settings' }).click()
  const releases = [await hold(ui, 'workspaces/create'), await hold(ui, 'network/update')]
  await field(ui, 'New workspace').fill('one')
  await ui.keyboard.press('Enter')
  await field(ui, 'New workspace').fill('two')
  await field(ui, 'Proxy').selectOption('manual')
  await field(ui, 'Proxy address').fill('http://127.0.0.1:1080')
  await ui.keyboard.press('Enter')
  await field(ui, 'User name').fill('someone')
  const saved = ui.waitForResponse('**/rpc/network/update')
  for (const release of releases) release()
  await saved
  await expect(button(ui, 'Delete one')).toBeVisible()
  await expect(field(ui, 'New workspace')).toHaveValue('two')
  await expect(field(ui, 'User name')).toHaveValue('someone')
})

test('a list that fails leaves the focus where the user is typing', async ({ ui, server }) => {
  const { promise: wait, resolve } = Promise.withResolvers<void>()
  server.script({ error: { status: 401 }, wait })
  await choose(ui, 'Custom endpoint')
  await connect(ui, server, { name: 'first' })
  await server.received(0)
  await field(ui, 'Name').fill('renamed')
  resolve()
  await expect(field(ui, 'API key')).toHaveAttribute('aria-invalid', 'true')
  await expect(field(ui, 'Name')).toBeFocused()
})

test('the focus comes back through a chain of dialogs, and a draft follows its conversation', async ({ ui, seed }) => {
  await seed.model('first')
  await seed.open()
  await button(ui, 'Add model').press('Enter')
  await ui.getByRole('button', { name: 'Custom endpoint' }).press('Enter')
  await field(ui, 'Base URL').press('Escape')
  await expect(button(ui, 'Add model')).toBeFocused()

  const release = await hold(ui, 'playground/send')
  await button(ui, 'Open Playground').click()
  await field(ui, 'Message').fill('Hello')
  await ui.keyboard.press('Enter')
  await ui.keyboard.type('And then')
  const open = await hold(ui, 'playground/watch')
  const watching = ui.waitForRequest('**/rpc/playground/watch')
  release()
  await watching
  await ui.keyboard.type(' some more')
  open()
  await expect(ui.getByRole('article')).toBeVisible()
  await expect(field(ui, 'Message')).toHaveValue('And then some more')
})

test('a key that is typed just as the first message is accepted stays in the draft', async ({ ui, seed }) => {
  await seed.model('first')
  await seed.open()
  await button(ui, 'Open Playground').click()
  await field(ui, 'Message').fill('Hello')
  // The page learns of its new address a task late, and a key can come in between.
  await ui.evaluate(() => {
    function type() {
      const message = document.querySelector('textarea')!
      message.setRangeText('x')
      message.dispatchEvent(new Event('input', { bubbles: true }))
    }
    navigation.addEventListener('currententrychange', () => queueMicrotask(type), { once: true })
  })
  await ui.keyboard.press('Enter')
  await expect(ui.getByRole('article')).toBeVisible()
  await expect(field(ui, 'Message')).toHaveValue('x')
  await button(ui, 'New conversation').click()
  await expect(field(ui, 'Message')).toHaveValue('')
})

test("a row's focus stays with its model when another is added above it", async ({ ui, server, seed, modelbay }) => {
  await seed.model('first')
  await seed.open()
  await button(ui, 'Name').click()
  await row(ui, 'first').getByRole('link').focus()
  const endpoint = ['--protocol', 'openai_chat_completions', '--base-url', server.baseUrl('openai_chat_completions')]
  await modelbay('add', 'above', ...endpoint, '--model', 'm', '--no-key')
  await expect(ui.getByRole('rowheader').getByRole('link')).toHaveText(['above', 'first'])
  await expect(row(ui, 'first').getByRole('link')).toBeFocused()
})

test('a backup that is under way can be cancelled', async ({ ui }) => {
  await button(ui, 'Skip setup').click()
  await ui.getByRole('link', { name: 'Settings' }).click()
  await hold(ui, 'backups/create')
  await button(ui, 'Back up…').click()
  await Promise.all([ui.waitForRequest('**/rpc/backups/create'), button(ui, 'Back up').click()])
  const aborted = ui.waitForEvent('requestfailed', (request) => request.url().endsWith('/rpc/backups/create'))
  await button(ui, 'Cancel').click()
  await aborted
  await expect(ui.getByRole('dialog')).toBeHidden()
})

test('after a deletion the focus goes to the next row, else the one before, else a control nearby', async ({
  ui,
  seed,
  modelbay,
}) => {
  await seed.model('first')
  await seed.open()
  for (const name of ['second', 'third']) await modelbay('duplicate', 'first', name)
  await button(ui, 'Name').click()
  for (const [doomed, heir] of [
    ['second', 'third'],
    ['third', 'first'],
  ] as const) {
    await chooseAction(ui, doomed, 'Delete')
    await button(ui, 'Delete').click()
    await expect(row(ui, heir).locator(':focus')).toBeVisible()
  }

  await ui.getByRole('link', { name: 'Settings' }).click()
  for (const name of ['one', 'two']) await modelbay('workspace', 'create', name)
  await expect(button(ui, 'Delete two')).toBeVisible()
  await button(ui, 'Delete one').click()
  await button(ui, 'Delete workspace').click()
  await expect(button(ui, 'Switch').and(ui.locator(':focus'))).toHaveAccessibleDescription('two')
  // With no dialog, since another process deletes it.
  await modelbay('workspace', 'remove', 'two')
  await expect(field(ui, 'New workspace')).toBeFocused()

  await ui.getByRole('link', { name: 'Models' }).click()
  await chooseAction(ui, 'first', 'Delete')
  await button(ui, 'Delete').click()
  await expect(heading(ui, 'No models yet')).toBeVisible()
  await expect(ui.getByRole('main').locator(':focus')).toBeVisible()
})
