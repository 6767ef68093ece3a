import { expect, test } from '#e2e/support/window/fixture.ts'
import { expectAccessible, field } from '#e2e/support/window/steps.ts'

test('the window and the command line choose the same search model', async ({ ui, seed, modelbay }) => {
  for (const name of ['plain', 'other']) await seed.model(name)
  await seed.open('gateway')
  const choice = field(ui, 'Search model')
  await expect(choice).toHaveAccessibleDescription(/None of your models can search/)

  await seed.model('finder', { protocol: 'gemini_generate_content' })
  await expect(choice.locator('option')).toHaveText(['The app’s own model', /^finder · /])
  await choice.selectOption('finder')
  await expect(choice).toHaveAccessibleDescription(/Handles apps’ web searches/)
  expect(await modelbay('default')).toMatchObject([
    { role: 'main', name: 'plain', in_service: true },
    { role: 'fast', name: null },
    { role: 'search', name: 'finder', in_service: true },
  ])
  await expectAccessible(ui)

  await modelbay('disable', 'finder')
  await expect(choice).toHaveAccessibleDescription(/out of service/)
  await expect(choice).toHaveValue('finder')
  await modelbay('default', '--role', 'search', '--unset')
  await expect(choice).toHaveValue('')
})

test('the playground shows what a model searched for, and links to what it found', async ({ ui, server, seed }) => {
  const protocol_options = { hosted_tools: [{ type: 'web_search' }] }
  await seed.model('finder', { protocol: 'openai_responses', protocol_options })
  await seed.open('playground')
  const sources = [{ url: 'https://tides.example/today', title: '<b>Tides</b>' }]
  server.script({ answer: { text: 'At nine.', search: { query: 'high water', sources } } })
  await field(ui, 'Message').fill('When is high water?')
  await ui.keyboard.press('Enter')
  await expect(ui.getByRole('article')).toContainText('Searched the web for “high water”')
  await expect(ui.getByRole('link', { name: '<b>Tides</b>' })).toHaveAttribute('href', sources[0].url)
  await expectAccessible(ui)
})
