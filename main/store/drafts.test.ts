import { spawn } from 'node:child_process'
import { once } from 'node:events'
import { mkdirSync, readdirSync, utimesSync, writeFileSync } from 'node:fs'
import { join } from 'node:path'
import { expect, onTestFinished, test } from 'vitest'
import { scratchFolder, scratchStore } from '#e2e/support/scratch-store.ts'
import { sweepDrafts, withDraft } from './drafts.ts'

const HOLD_A_DRAFT = `
  const { withDraft } = await import(${JSON.stringify(new URL('drafts.ts', import.meta.url))})
  await withDraft(process.argv[1], () => new Promise((resolve) => process.stdin.on('end', resolve).resume() && console.log('held')))`

const draftsIn = (folder: string) => readdirSync(folder).filter((name) => /draft|restoring/.test(name))

test('a draft stays while its process lives, however old, and goes at the first start after a kill', async () => {
  const home = scratchFolder()
  const owner = spawn(process.execPath, ['--input-type=module', '-e', HOLD_A_DRAFT, home])
  onTestFinished(() => void owner.kill('SIGKILL'))
  await once(owner.stdout, 'data')
  const [draft = ''] = draftsIn(home)
  utimesSync(join(home, draft), 0, 0)
  await scratchStore({ home })
  expect(draftsIn(home)).toEqual([draft])

  owner.kill('SIGKILL')
  await once(owner, 'exit')
  await scratchStore({ home })
  expect(draftsIn(home)).toEqual([])
})

test("a process does not sweep its own draft, nor the user's files beside it", async () => {
  const folder = scratchFolder()
  const own = ['chapter.1.draft', 'restoring-photos']
  for (const name of own) {
    writeFileSync(join(folder, name), '')
    utimesSync(join(folder, name), 0, 0)
  }
  await withDraft(folder, () => withDraft(folder, async () => expect(draftsIn(folder)).toHaveLength(4)))
  expect(draftsIn(folder)).toEqual(own)
})

test("an earlier version's drafts, which have no lock, go after an hour", async () => {
  const home = scratchFolder()
  for (const name of ['restoring-Before', 'restoring-Recent']) mkdirSync(join(home, name))
  utimesSync(join(home, 'restoring-Before'), 0, 0)
  await sweepDrafts(home)
  expect(draftsIn(home)).toEqual(['restoring-Recent'])
})
