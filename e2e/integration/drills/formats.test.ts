import { readdirSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchStore } from '#e2e/support/scratch-store.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { fixtureName, FIXTURES } from './fixtures.ts'
import { backupsOf, callsIn, copyOfStore, expectWhole, query } from './support.ts'

const CURRENT = fixtureName(MIGRATIONS.length)

/** The formats that earlier releases left stores in. The others only ever shipped together with a later one. */
const RELEASED = [1, 2, 3, 5, 6]

test('every released format has a fixture, and so has the present one', () => {
  const released = [...RELEASED, MIGRATIONS.length]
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
