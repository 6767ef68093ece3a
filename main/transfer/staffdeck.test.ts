import { copyFile, readdir, readFile, truncate } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { STORE_FILE } from '#main/store/store.ts'
import { openDesk, reasons } from './testing/desk.ts'
import { APP_SECRET, fernet, writeStaffDeck } from './testing/staffdeck-file.ts'

const TRUSTED = { trust_status: 'legacy_trusted', enabled: true, in_service: true }
const UNTRUSTED = { trust_status: 'unverified', enabled: false, is_default: false }

test('enabled rows stay in service, the latest default wins, and the source is untouched', async () => {
  const desk = await openDesk({ APP_SECRET })
  writeStaffDeck(desk.path, [
    { name: 'older', is_default: 1, base_url: null },
    { name: 'newer', is_default: 1, provider: 'anthropic', updated_at: '2026-06-02 08:00:00.000000' },
    { name: 'off', is_default: 1, enabled: 0, updated_at: '2026-06-03 08:00:00.000000' },
    { name: 'rekeyed', api_key_encrypted: fernet('key', 'another secret') },
  ]).close()
  const before = await readFile(desk.path)
  expect(reasons((await desk.importFile()).notes)).toEqual(['rekeyed: key_not_opened'])
  expect(await desk.models()).toMatchObject({
    older: { ...TRUSTED, is_default: false, base_url: 'https://api.openai.com/v1' },
    newer: { ...TRUSTED, is_default: true, api_protocol: 'openai_chat_completions' },
    off: UNTRUSTED,
    rekeyed: { ...UNTRUSTED, key_status: 'missing' },
  })
  expect(await readFile(desk.path)).toEqual(before)
  expect(await readdir(desk.folder)).toEqual(['file'])

  const path = join(desk.folder, 'second')
  writeStaffDeck(path, [{ name: 'late', is_default: 1 }]).close()
  expect((await desk.importFile({ path })).models).toMatchObject([{ name: 'late', is_default: false }])
})

test('later versions bring their options, and only Chat rows that carry over whole are trusted', async () => {
  const desk = await openDesk({ APP_SECRET })
  writeStaffDeck(desk.path, [
    { name: 'extra', extra_body_json: '{"thinking": {"type": "disabled"}, "top_p": 0.9, "top_k": 5}' },
    { name: 'lossy', extra_body_json: '{"thinking": "lots", "stream": true}' },
    { name: 'garbled', extra_body_json: '{' },
    { name: 'claude', api_protocol: 'anthropic_messages' },
    { name: 'alien', api_protocol: 'telepathy' },
    {
      name: 'third',
      api_protocol: 'openai_chat_completions',
      protocol_options_json: '{"openai_chat_completions": {"thinking": {"type": "enabled"}}}',
      legacy_unmapped_options_json: '{"top_k": 3}',
    },
  ]).close()
  const report = await desk.importFile()
  expect(await desk.models()).toMatchObject({
    extra: { ...TRUSTED, protocol_options: { thinking: { type: 'disabled' }, top_p: 0.9, extra_body: { top_k: 5 } } },
    third: { ...TRUSTED, protocol_options: { thinking: { type: 'enabled' }, extra_body: { top_k: 3 } } },
    lossy: UNTRUSTED,
    garbled: UNTRUSTED,
    claude: { ...UNTRUSTED, key_status: 'set' },
  })
  expect(reasons(report.notes)).toEqual(['garbled: column_unreadable', 'lossy: settings_left_out'])
  expect(report.skipped).toMatchObject([{ name: 'alien', error: { code: 'MODEL_PROTOCOL_UNSUPPORTED' } }])
})

test('a wrong secret is refused, and without one the models wait for keys', async () => {
  const desk = await openDesk()
  writeStaffDeck(desk.path, [{ name: 'a', is_default: 1 }]).close()
  await expect(desk.importFile({ app_secret: 'wrong' })).rejects.toMatchObject({
    details: { reason: 'app_secret_wrong' },
  })
  expect(await desk.importFile()).toMatchObject({ wants_secret: true })
  expect((await desk.models()).a).toMatchObject({ ...UNTRUSTED, key_status: 'missing' })
})

test('of several tenants only the chosen one arrives, even while StaffDeck has the file open', async () => {
  const desk = await openDesk({ APP_SECRET })
  using _running = writeStaffDeck(desk.path, [
    { name: 'a', tenant_id: 'north' },
    { name: 'b', tenant_id: 'south' },
  ])
  expect(await desk.importFile()).toMatchObject({ tenants: ['north', 'south'], models: [] })
  await expect(desk.importFile({ tenant: 'west' })).rejects.toMatchObject({ details: { field: 'tenant' } })
  expect((await desk.importFile({ tenant: 'south' })).models).toMatchObject([{ name: 'b' }])
})

test('a foreign or damaged database is refused', async () => {
  const desk = await openDesk()
  await expect(desk.importFile({ path: join(desk.home, STORE_FILE) })).rejects.toMatchObject({
    details: { reason: 'database_foreign' },
  })
  writeStaffDeck(desk.path, [{ name: 'a' }]).close()
  await truncate(desk.path, 200)
  await expect(desk.importFile()).rejects.toMatchObject({ details: { reason: 'database_damaged' } })
})

test('a database that was copied without its journal is called incomplete, not foreign', async () => {
  const desk = await openDesk()
  const inUse = join(desk.folder, 'in-use.db')
  using _open = writeStaffDeck(inUse, [{ name: 'a' }])
  await copyFile(inUse, desk.path)
  await expect(desk.importFile()).rejects.toMatchObject({ details: { reason: 'database_damaged' } })
})
