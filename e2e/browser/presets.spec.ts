import { MODEL_ID, TEST_KEY } from '#e2e/support/contract-server/index.ts'
import { expect, test } from '#e2e/support/window/fixture.ts'
import {
  addAndTest,
  button,
  choose,
  chooseAction,
  connect,
  expectAccessible,
  field,
  heading,
  row,
} from '#e2e/support/window/steps.ts'

test('a preset is found by alias, and its URL follows the protocol until one is typed', async ({ ui, server }) => {
  await ui.getByRole('searchbox').fill('kimi')
  await ui.keyboard.press('Enter')
  await expect(field(ui, 'API key')).toBeFocused()
  await button(ui, 'https://api.moonshot.cn/v1').click()
  await expect(field(ui, 'Base URL')).toHaveValue('https://api.moonshot.cn/v1')
  await expectAccessible(ui)
  await field(ui, 'API protocol').selectOption('anthropic_messages')
  await expect(field(ui, 'Base URL')).toHaveValue('https://api.moonshot.cn/anthropic')
  await field(ui, 'API protocol').selectOption('openai_chat_completions')
  await expect(field(ui, 'Base URL')).toHaveValue('https://api.moonshot.cn/v1')
  await field(ui, 'Base URL').fill(server.origin)
  await field(ui, 'API protocol').selectOption('anthropic_messages')
  await expect(field(ui, 'Base URL')).toHaveValue(server.origin)
})

test('a placeholder must be filled in, on the Models page too', async ({ ui }) => {
  await button(ui, 'Skip setup').click()
  await button(ui, 'Add model').click()
  await expectAccessible(ui)
  await choose(ui, 'Azure OpenAI')
  await expect(field(ui, 'Base URL')).toBeFocused()
  await button(ui, 'Save').click()
  await expect(field(ui, 'Base URL')).toHaveAccessibleDescription(/angle brackets.*Replace <resource>/)
})

test('a preset takes its key from its variable and its model from the list', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Qwen')
  await field(ui, 'Base URL').fill(server.baseUrl('openai_chat_completions'))
  await button(ui, 'Use DASHSCOPE_API_KEY').click()
  await button(ui, 'Show models').click()
  await addAndTest(ui)
  await expect(heading(ui, `qwen/${MODEL_ID} is ready`)).toBeVisible()
  expect(server.requests[1]?.headers).toMatchObject({
    authorization: `Bearer ${TEST_KEY}`,
    'x-dashscope-sse': 'enable',
  })
  expect(await modelbay('list')).toMatchObject([{ key_status: 'set', in_service: true }])
})

test('the model field asks once when opened, shows a failure, and searches thousands by keyboard', async ({
  ui,
  server,
  seed,
}) => {
  const data = Array.from({ length: 5000 }, (_, index) => ({ id: `vendor/model-${index}` }))
  server.script({ chunks: [JSON.stringify({ data })] })
  const model = field(ui, 'Model ID')
  await seed.open('models/new/custom')
  await field(ui, 'Base URL').fill(server.baseUrl('openai_chat_completions'))
  await field(ui, 'API key').fill('wrong-key-9876543210')
  await model.click()
  await expect(ui.getByText('The endpoint needs a valid API key')).toBeVisible()

  await field(ui, 'API key').clear()
  await field(ui, 'API key').pressSequentially(TEST_KEY)
  await model.press('ArrowDown')
  await expect(ui.getByText('Showing 100 of 5,000.')).toBeVisible()
  await expectAccessible(ui)
  await model.pressSequentially('MODEL 4321')
  await model.press('ArrowDown')
  await model.press('Enter')
  await expect(model).toHaveValue('vendor/model-4321')
  await expect(field(ui, 'Name')).toHaveValue('model-4321')
  expect(server.requests).toHaveLength(2)
})

test('a custom header is sent, shown by name alone, and removed', async ({ ui, server, modelbay }) => {
  await choose(ui, 'Custom endpoint')
  await ui.getByText('Advanced').click()
  await button(ui, 'Add header').click()
  await field(ui, 'Header name').fill('x-team')
  await field(ui, 'Header value').fill('private-team')
  await connect(ui, server, { name: 'first' })
  await addAndTest(ui)
  await button(ui, 'Go to Models').click()
  expect(server.requests[0]?.headers['x-team']).toBe('private-team')

  await chooseAction(ui, `first/${MODEL_ID}`, 'Edit')
  await ui.getByText('Advanced').click()
  await expect(field(ui, 'Header name')).toHaveValue('x-team')
  await expect(field(ui, 'Header value')).toHaveValue('')
  await expectAccessible(ui)
  await button(ui, 'Remove header x-team').click()
  await expect(ui.getByText('out of service.')).toBeVisible()
  await button(ui, 'Save').click()
  await expect(row(ui, `first/${MODEL_ID}`)).toContainText('Unverified')
  expect(await modelbay('list')).toMatchObject([{ header_names: [] }])
})
