import { join } from 'node:path'
import { expect, onTestFinished, test, vi } from 'vitest'
import { refusalOf, scratchFolder, scratchStore } from '#e2e/support/scratch-store.ts'
import { shareKeychain } from './share-keychain.ts'
import { WorkerThread } from './worker-thread.ts'

function start({ home = scratchFolder(), env = {}, keychains, entry = 'testing/tasks.ts' } = {}) {
  const worker = new WorkerThread({ version: '0', home, env }, keychains, join(import.meta.dirname, entry))
  onTestFinished(() => worker.close())
  return worker
}

test('results and errors cross, with their codes and causes', async () => {
  const worker = start()
  expect(await Promise.all([1, 2].map((n) => worker.run('test', 'double', n)))).toEqual([2, 4])
  expect(await refusalOf(() => worker.run('test', 'refuse', null))).toMatchObject({ reason: 'disk_full' })
  await expect(worker.run('test', 'refuse', null)).rejects.toMatchObject({ cause: { code: 'ENOSPC' } })
})

test('a task reports progress and is cancelled, even if it never yields, and has the last word', async () => {
  const worker = start()
  const cancelOnProgress = (name: string) => {
    const stop = new AbortController()
    return worker.run('test', name, null, { signal: stop.signal, onProgress: ({ done }) => done === 1 && stop.abort() })
  }
  await expect(cancelOnProgress('spin')).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
  expect(await cancelOnProgress('wait')).toBe('finished anyway')

  const spinning = refusalOf(() => worker.run('test', 'spin', null))
  await worker.close()
  expect(await spinning).toMatchObject({ code: 'MODEL_CANCELLED' })
})

test('a crash fails the task, and the next task has a new thread', async () => {
  const worker = start()
  const crashed = { details: { reason: 'worker_crashed' } }
  await expect(worker.run('test', 'crash', null)).rejects.toMatchObject({ ...crashed, cause: { name: 'RangeError' } })
  expect(await worker.run('test', 'double', 2)).toBe(4)
  await expect(start({ entry: 'missing.ts' }).run('test', 'double', 2)).rejects.toMatchObject(crashed)
})

test("a task's vault has the master key without asking the keychain again", async () => {
  const entries = new Map()
  const read = vi.fn(async (account) => entries.get(account) ?? null)
  const keychains = shareKeychain({ read, write: async (...entry) => void entries.set(...entry), remove: vi.fn() })
  const env = { DBUS_SESSION_BUS_ADDRESS: 'unused' }
  const { home, vault } = await scratchStore({ env, keychain: keychains() })
  const sealed = await vault.sealText('secret')

  const worker = start({ home, env, keychains })
  for (let nth = 0; nth < 2; nth++) expect(await worker.run('test', 'open', sealed)).toBe('secret')
  expect(read).toHaveBeenCalledOnce()
})
