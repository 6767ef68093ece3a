// One of several processes on a store: `node store-racer.ts HOME NAME`. Each step waits for a message and answers it.
import { Changes } from '#main/events/changes.ts'
import { openLog } from '#main/log/logger.ts'
import { Models } from '#main/models/models.ts'
import { keyUnavailable } from '#main/secrets/keychain.ts'
import { Vault } from '#main/secrets/vault.ts'
import { openStore } from '#main/store/store.ts'
import { Attempts } from '#main/verification/attempts.ts'
import { asModelbayError } from '#shared/errors.ts'

const [home = '', name = ''] = process.argv.slice(2)

async function inStep<Result>(step: () => Promise<Result>) {
  await new Promise((resolve) => process.once('message', resolve).send?.('ready'))
  return step()
}

const outcomeOf = (work: Promise<unknown>) =>
  work.then(
    () => 'done',
    (error: unknown) => asModelbayError(error).code,
  )

const noKeychain = () => Promise.reject(keyUnavailable('keychain_absent'))
const store = await inStep(() => openStore(home, openLog(home)))
const vault = new Vault(
  store,
  { version: '0', home, env: {} },
  { read: noKeychain, write: noKeychain, remove: noKeychain },
)
const models = new Models(store, vault, new Changes())
const attempts = new Attempts(store, new Changes())
const fields = { api_protocol: 'openai_responses', base_url: 'https://models.example/v1', model: 'm' }

await inStep(() => models.create('default', { ...fields, name, keys: [`key-of-${name}`] }))
const create = await inStep(() => outcomeOf(models.create('default', { ...fields, name: 'shared', no_key: true })))
const edit = await inStep(() =>
  outcomeOf(models.edit('default', { name: 'shared' }, { model: name, expected_revision: 1 })),
)
const attempt = await inStep(() => attempts.begin('default', { name }, { activate: true }))
await inStep(() => attempts.finish(attempt, { capabilities: [], error_code: null }))
const activated = (await models.get('default', { name })).enabled
await inStep(() => models.enable('default', { name }))
await inStep(() => models.makeDefault('default', { name }))
await store.close()
process.send?.({ create, edit, activated }, () => process.disconnect())
