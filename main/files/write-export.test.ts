import { writeFileSync } from 'node:fs'
import { readdir, readFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { scratchFolder } from '#e2e/support/scratch-store.ts'
import { writeExport } from './write-export.ts'

test('a file that is saved there during an export is spared, and no draft stays', async () => {
  const folder = scratchFolder()
  const path = join(folder, 'calls.csv')
  async function* slowly() {
    yield 'header\n'
    writeFileSync(path, 'mine')
  }
  await expect(writeExport({ path }, { start: 'header\n' }, slowly(), scratchFolder())).rejects.toMatchObject({
    details: { reason: 'file_not_an_export' },
  })
  expect([await readdir(folder), await readFile(path, 'utf8')]).toEqual([['calls.csv'], 'mine'])
})
