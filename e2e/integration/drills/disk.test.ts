// Real full and read-only disks: a small tmpfs, in a mount namespace that ends with the shell.
import { spawnSync } from 'node:child_process'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { backupsOf, filledHome, start } from './support.ts'

const UNSHARE = ['--map-root-user', '--mount']
const canMount = spawnSync('unshare', [...UNSHARE, 'true']).status === 0

test.skipIf(!canMount).each([
  ['full', 'cat /dev/zero > fill', /is full/],
  [
    'too full for a restore',
    'cat /dev/zero > fill; truncate -s -$(( $(stat -c %s modelbay.db) + 100000 )) fill',
    /is full/,
  ],
  ['read-only', 'mount -o remount,ro "$PWD"', /permission|writable/],
])('a disk that is %s is named as the cause, and the store stays in place', async (state, spoil, cause) => {
  const filled = await filledHome()
  const backup = await backupsOf(filled).create()
  const script = `mount -t tmpfs -o size=4m none "$1" && cd "$1" && cp "$2" . && { ${spoil}; shift 2; exec "$@"; }`
  const home = scratchFolder()
  const attempts = [process.execPath, join(import.meta.dirname, 'use-disk.ts'), home, backup.path]
  const { outcome } = start('unshare', [
    ...UNSHARE,
    'sh',
    '-c',
    script,
    'sh',
    home,
    join(filled, STORE_FILE),
    ...attempts,
  ])

  const { open, create, restore, files } = JSON.parse(await outcome)
  for (const error of state === 'too full for a restore' ? [restore] : [open, create, restore])
    expect(error).toMatchObject({ code: 'STORE_WRITE_FAILED', hint: expect.stringMatching(cause) })
  expect(files).toContain(STORE_FILE)
  expect(files.join()).not.toMatch(/damaged|draft/)
})
