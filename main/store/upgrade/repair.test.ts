import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { backupsOf, copyOfStore, expectWhole, filledHome, query } from '#e2e/integration/drills/support.ts'
import { rawStore, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import { LOG_FILE } from '#main/log/logger.ts'
import { survivingDefault } from './repair-defaults.ts'
import { STORE_FILE } from '../store.ts'

const SCHEMA = 'SELECT sql FROM sqlite_schema ORDER BY name'
const DEFAULTS = 'SELECT name FROM model_configs WHERE is_default'
const DROP_DEFAULT_INDEX = 'DROP INDEX uq_model_configs_tenant_default'

test.each([
  DROP_DEFAULT_INDEX,
  `${DROP_DEFAULT_INDEX}; CREATE INDEX uq_model_configs_tenant_default ON model_configs (name)`,
  'ALTER TABLE model_configs DROP COLUMN verification_attempt_error_code',
])('start-up undoes “%s” after a backup, and keeps all else', async (damage) => {
  const home = await filledHome()
  const schema = query(home, SCHEMA)
  rawStore(home).exec(damage).close()
  const damaged = query(home, SCHEMA)
  await expectWhole(home)
  expect(query(home, SCHEMA)).toEqual(schema)
  const backups = await backupsOf(home).list()
  expect(backups.map(({ path }) => query(copyOfStore(path), SCHEMA))).toEqual([expect.arrayContaining(damaged)])
})

test.each([
  'DROP TRIGGER note_model_edit; ALTER TABLE model_configs DROP COLUMN security_revision',
  'ALTER TABLE provider_urls DROP COLUMN base_url',
  'ALTER TABLE model_configs RENAME COLUMN temperature TO warmth',
  'DROP TABLE settings',
  "DROP INDEX uq_model_configs_tenant_name; UPDATE model_configs SET name = 'same'",
])('after “%s” nothing is invented, and the store is untouched', async (damage) => {
  const home = await filledHome()
  rawStore(home).exec(damage).close()
  const before = readFileSync(join(home, STORE_FILE))
  expect(await refusalOf(() => scratchStore({ home }))).toMatchObject({ code: 'STORE_UNREADABLE' })
  expect(readFileSync(join(home, STORE_FILE)).equals(before)).toBe(true)
})

test('of duplicate defaults one stays, and each one cleared is logged', async () => {
  const home = await filledHome()
  rawStore(home).exec(`${DROP_DEFAULT_INDEX};
    UPDATE model_configs SET is_default = enabled, updated_at = iif(name = 'keyless', '2031', '2030')`)
  const losers = query(home, "SELECT id FROM model_configs WHERE is_default AND name <> 'keyless'")
  await scratchStore({ home })
  expect(query(home, DEFAULTS)).toEqual(['keyless'])
  const logged = readFileSync(join(home, LOG_FILE), 'utf8').match(/(?<="model_id":")[^"]+/g)
  expect(new Set(logged)).toEqual(new Set(losers))
})

test('a repair invents no default', async () => {
  const home = await filledHome()
  rawStore(home).exec(`${DROP_DEFAULT_INDEX}; UPDATE model_configs SET is_default = 0`)
  await scratchStore({ home })
  expect(query(home, DEFAULTS)).toEqual([])
})

test('the surviving default is enabled, then the latest, then the lowest id', () => {
  const disabled = { id: 'a', enabled: false, updated_at: '2032' }
  const claims = [
    disabled,
    { id: 'b', enabled: true, updated_at: '2030' },
    { id: 'd', enabled: true, updated_at: '2031' },
    { id: 'c', enabled: true, updated_at: '2031' },
  ]
  expect([claims, claims.toReversed(), [disabled]].map((some) => survivingDefault(some)?.id)).toEqual([
    'c',
    'c',
    undefined,
  ])
})
