import { expect, test } from 'vitest'
import { CA_FILE, PROXY_LOGIN } from '#e2e/support/network/servers.ts'
import { rawStore, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import { NetworkSettings } from './network-settings.ts'

async function withProxy() {
  const { home, store, vault, changes } = await scratchStore()
  const settings = new NetworkSettings(store, vault, changes)
  const view = await settings.update({
    proxy_mode: 'manual',
    proxy_url: 'proxy.test:1',
    proxy_credentials: PROXY_LOGIN,
    ca_file: CA_FILE,
  })
  return { home, changes, settings, view }
}

test('credentials are neither stored nor returned in the clear', async () => {
  const { home, view } = await withProxy()
  expect(view).toMatchObject({ has_proxy_credentials: true, ca_certificate_count: 1 })
  const everything = JSON.stringify([view, rawStore(home).prepare('SELECT * FROM settings').all()])
  for (const secret of Object.values(PROXY_LOGIN)) expect(everything).not.toContain(secret)
})

test("another process's write replaces the policy only if it changed these settings", async () => {
  const { home, changes, settings } = await withProxy()
  const policy = await settings.policy()
  changes.announce('store')
  expect(await settings.policy()).toBe(policy)
  rawStore(home).exec(`UPDATE settings SET value_json = json_set(value_json, '$.proxy_mode', 'none')`)
  changes.announce('store')
  expect(await settings.policy()).toMatchObject({ proxy_mode: 'none' })
})

test.each([{ username: 'renamed' }, { password: 'changed' }, { password: '' }])(
  'saving %j keeps the other half',
  async (half) => {
    const { settings } = await withProxy()
    await settings.update({ proxy_credentials: half })
    expect(await (await settings.policy()).openCredentials()).toEqual({ ...PROXY_LOGIN, ...half })
  },
)

test.each([
  [{ proxy_url: '' }, 'proxy_url_invalid'],
  [{ proxy_url: 'ftp://proxy.test' }, 'proxy_url_invalid'],
  [{ proxy_url: 'http://proxy.test/proxy.pac' }, 'proxy_url_invalid'],
  [{ proxy_url: 'http://a:b@proxy.test' }, 'proxy_url_holds_credentials'],
  [{ proxy_url: 'other.test:1' }, 'proxy_credentials_again'],
  [{ proxy_url: 'other.test:1', proxy_credentials: { username: 'half' } }, 'proxy_credentials_again'],
  [{ proxy_credentials: { username: '', password: 'alone' } }, 'proxy_username_required'],
  [{ proxy_bypass: 'https://a.test' }, 'proxy_bypass_invalid'],
  [{ ca_file: 'package.json' }, 'ca_file_unreadable'],
  [{ ca_file: import.meta.dirname }, 'ca_file_unreadable'],
  [{ ca_file: import.meta.filename }, 'ca_file_invalid'],
  [{ verify_certificates: false }, 'setting_invalid'],
])('%j is refused and changes nothing', async (patch, reason) => {
  const { settings, view } = await withProxy()
  expect(await refusalOf(() => settings.update(patch))).toMatchObject({ code: 'INPUT_INVALID', reason })
  expect(await settings.get()).toEqual(view)
})
