import { expect, test } from '#e2e/support/window/fixture.ts'
import { expectAccessible, field } from '#e2e/support/window/steps.ts'

test('the Gateway page and the command line switch the same roles', async ({ ui, seed, modelbay }) => {
  for (const name of ['big', 'quick']) await seed.model(name)
  await seed.route('pool', ['quick', 'big'])
  await seed.open('gateway')
  const [main, fast] = [field(ui, 'Default model'), field(ui, 'Fast model')]
  await expect(main).toHaveValue('big')
  await main.selectOption('pool')
  await fast.selectOption('quick')
  await expect(fast).toHaveAccessibleDescription('Handles agents’ background calls.')
  expect(await modelbay('default')).toMatchObject([{ name: 'pool' }, { name: 'quick' }, { name: null }])
  await modelbay('ask', '-m', 'default:fast', 'Hello')
  await expectAccessible(ui)

  await modelbay('disable', 'quick')
  await expect(fast).toHaveAccessibleDescription(/the default model is used instead/)
  await modelbay('default', '--role', 'fast', '--unset')
  await modelbay('default', 'big')
  await expect(fast).toHaveValue('')
  await expect(main).toHaveValue('big')
})
