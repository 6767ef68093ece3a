import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchStore } from '#e2e/support/scratch-store.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { fixtureName, FIXTURES } from './fixtures.ts'
import { backupsOf, callsIn, copyOfStore, expectWhole, query } from './support.ts'

const CURRENT = fixtureName(MIGRATIONS.length)

/** Formats that only ever shipped together with the next, so that no store was left in them. */
const NEVER_RELEASED = new Set([4, 7, 8, 9, 10, 11])

test('every released format has a fixture', () => {
  const released = MIGRATIONS.map(({ version }) => version).filter((version) => !NEVER_RELEASED.has(version))
  expect(readdirSync(FIXTURES), 'Run `node build/make-store-fixture.ts`').toEqual(released.map(fixtureName))
})

test.each(readdirSync(FIXTURES))('%s opens whole, after a backup if it is older', async (fixture) => {
  const home = copyOfStore(join(FIXTURES, fixture, STORE_FILE))
  const calls = callsIn(home)
  await expectWhole(home, fixture)
  expect(callsIn(home)).toEqual(calls)
  expect(await backupsOf(home).list()).toHaveLength(fixture === CURRENT ? 0 : 1)
  // Differs where a migration was edited after its fixture was made.
  const fresh = await scratchStore()
  const schema = 'SELECT sql FROM sqlite_schema ORDER BY name'
  expect(query(home, schema)).toEqual(query(fresh.home, schema))
})
