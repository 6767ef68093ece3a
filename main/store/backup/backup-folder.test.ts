import { utimes } from 'node:fs/promises'
import { basename } from 'node:path'
import { expect, test } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { backupPath, backUpOnce, listBackups } from './backup-folder.ts'

test('of the backups before migrations the newest ten stay, and those that the user asked for all do', async () => {
  await using core = await openTestApp()
  const requested = await core.app.backups.create()
  await utimes(requested.path, 0, 0)
  const versions = Array.from({ length: 12 }, (_, nth) => nth + 1)
  for (const version of versions) {
    await backUpOnce(core.home, version)
    await utimes(await backupPath(core.home, 'migration', `v${version}`), version, version)
  }
  const kept = versions.slice(2).map((version) => `migration-v${version}.db`)
  const names = (await listBackups(core.home)).map(({ path }) => basename(path))
  expect(names.toReversed()).toEqual([basename(requested.path), ...kept])
})

test('the backup that was just made stays, even where ten others are dated after it', async () => {
  await using core = await openTestApp()
  const nextYear = new Date(Date.now() + 365 * 86_400_000)
  for (let version = 1; version <= 10; version++) {
    await backUpOnce(core.home, version)
    await utimes(await backupPath(core.home, 'migration', `v${version}`), nextYear, nextYear)
  }
  await backUpOnce(core.home, 11)
  const names = (await listBackups(core.home)).map(({ path }) => basename(path))
  expect([names.length, names.at(-1)]).toEqual([10, 'migration-v11.db'])
})
