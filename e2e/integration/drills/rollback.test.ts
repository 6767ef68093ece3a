import { readFileSync, truncateSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { refusalOf } from '#e2e/support/scratch-store.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { openApp } from './fixtures.ts'
import { backupsOf, expectWhole, filledHome, startNextBuild } from './support.ts'

async function expectRefusedThenRestored(home: string, code: string) {
  const before = readFileSync(join(home, STORE_FILE))
  expect(await refusalOf(() => openApp(home))).toMatchObject({ code })
  expect(readFileSync(join(home, STORE_FILE)).equals(before)).toBe(true)
  const [backup] = await backupsOf(home).list()
  await backupsOf(home).restore({ path: backup!.path })
  await expectWhole(home)
}

test('a build refuses a newer store, and restores the backup made before the migration', async () => {
  const home = await filledHome()
  expect(await startNextBuild(home).outcome).toBe('opened')
  await expectRefusedThenRestored(home, 'STORE_TOO_NEW')
})

test.each<[string, (path: string) => void]>([
  ['emptied', (path) => truncateSync(path, 0)],
  ['cut short', (path) => truncateSync(path, 10_000)],
  ['overwritten', (path) => writeFileSync(path, 'some notes\n'.repeat(500))],
  ['scribbled on', (path) => writeFileSync(path, readFileSync(path).fill(7, 4 * 4096))],
])('a store that was %s is left untouched, and can be restored', async (_, damage) => {
  const home = await filledHome()
  await backupsOf(home).create({})
  damage(join(home, STORE_FILE))
  await expectRefusedThenRestored(home, 'STORE_UNREADABLE')
})

test('a running process stops using a store that another has migrated past it', async () => {
  const home = await filledHome()
  const app = await openApp(home)
  onTestFinished(() => app.close())
  expect(await app.models.list('default')).not.toEqual([])
  expect(await startNextBuild(home).outcome).toBe('opened')
  expect(await refusalOf(() => app.models.list('default'))).toMatchObject({ code: 'STORE_TOO_NEW' })
  expect(await refusalOf(() => app.settings.update({ theme: 'light' }))).toMatchObject({ code: 'STORE_TOO_NEW' })
})
