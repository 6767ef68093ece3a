import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { FIXTURE_ENV, fixtureName, FIXTURES } from '#e2e/integration/drills/fixtures.ts'
import { copyOfStore } from '#e2e/integration/drills/support.ts'
import { createApp } from '#main/app.ts'
import { STORE_FILE } from '#main/store/store.ts'

async function accountsIn(home, env) {
  const app = await createApp({ version: '0', home, env })
  onTestFinished(() => app.close())
  const providers = await app.providers.list('default')
  return {
    groups: providers.map(({ models }) => models.map(({ name }) => name).join()).toSorted(),
    serving: (await app.models.list('default')).filter(({ in_service }) => in_service).map(({ name }) => name),
  }
}

test('models that had the same key typed for each become one provider once the master key can be read', async () => {
  const home = copyOfStore(join(FIXTURES, fixtureName(6), STORE_FILE))
  const serving = ['keyless', 'usual']
  expect(await accountsIn(home, { MODELBAY_MASTER_KEY: Buffer.alloc(32, 99).toString('base64') })).toEqual({
    groups: ['keyless', 'pool', 'unknown-protocol', 'unverified', 'usual'],
    serving,
  })
  expect(await accountsIn(home, FIXTURE_ENV)).toEqual({
    groups: ['keyless', 'pool', 'unknown-protocol,unverified,usual'],
    serving,
  })
})
