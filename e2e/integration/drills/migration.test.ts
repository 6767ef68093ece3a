import { once } from 'node:events'
import { readFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { LOG_FILE } from '#main/log/logger.ts'
import { MIGRATIONS } from '#migrations/index.ts'
import { backupsOf, copyOfStore, expectWhole, filledHome, NEXT_BUILD, query, start, startNextBuild } from './support.ts'

const DRILL_OBJECTS = "SELECT name FROM sqlite_schema WHERE tbl_name = 'drill' ORDER BY name"

async function expectNothingLost(home: string) {
  await expectWhole(home)
  expect(query(home, DRILL_OBJECTS)).toEqual([])
  for (const { path } of await backupsOf(home).list()) await expectWhole(copyOfStore(path))
}

async function expectMigrated(home: string) {
  expect(query(home, DRILL_OBJECTS)).toEqual(['drill', 'ix_drill'])
  expect(query(home, 'SELECT count(*) FROM app_data_migrations')).toEqual([MIGRATIONS.length + 2])
  const backups = await backupsOf(home).list()
  expect(backups).toMatchObject([{ occasion: 'migration' }])
  await expectWhole(copyOfStore(backups[0]!.path))
}

test('two processes that start at once migrate once, after one backup', async () => {
  const home = await filledHome()
  const builds = [startNextBuild(home, 'wait'), startNextBuild(home, 'wait')]
  await Promise.all(builds.map(({ child }) => once(child.stderr, 'data')))
  for (const { child } of builds) child.stdin.end()
  expect(await Promise.all(builds.map(({ outcome }) => outcome))).toEqual(['opened', 'opened'])
  await expectMigrated(home)
  expect(readFileSync(join(home, LOG_FILE), 'utf8').match(/Migrated the store/g)).toHaveLength(1)
})

test.for([
  ['kill', process.platform === 'win32' ? /^$/ : /^SIGKILL$/],
  ['fail', /^STORE_/],
] as const)('%s at each step loses nothing, and a later start migrates', async ([mode, interrupted]) => {
  let interruptedHome = ''
  let step = 1
  for (; ; step++) {
    const home = await filledHome()
    const outcome = await startNextBuild(home, mode, String(step)).outcome
    if (outcome === 'opened') break
    expect(outcome, `step ${step}`).toMatch(interrupted)
    await expectNothingLost(home)
    interruptedHome = home
  }
  // At the least: the beginning, two migrations, two markers and the commit.
  expect(step).toBeGreaterThan(6)
  expect(await startNextBuild(interruptedHome).outcome).toBe('opened')
  await expectMigrated(interruptedHome)
})

// A limit on the size of files stands in for the full disk, which only root could make. Windows has no such limit.
test.skipIf(process.platform === 'win32').each([
  ['the backup', 40_000, 0],
  ['the migration', 2_000_000, 1],
])('a disk that fills during %s loses nothing', async (_, bytes, backups) => {
  const home = await filledHome()
  const limited = `ulimit -f ${Math.floor(bytes / 512)} && exec "$@"`
  const { outcome } = start('/bin/sh', ['-c', limited, 'sh', process.execPath, NEXT_BUILD, home])
  expect(await outcome).toBe('STORE_WRITE_FAILED')
  expect(await backupsOf(home).list()).toHaveLength(backups)
  await expectNothingLost(home)
  expect(await startNextBuild(home).outcome).toBe('opened')
  await expectMigrated(home)
})
