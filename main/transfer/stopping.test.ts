import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { STORE_FILE } from '#main/store/store.ts'
import { decompress } from '#shared/compressed.ts'
import { fixture, openDesk, workspace } from './testing/desk.ts'

type Desk = Awaited<ReturnType<typeof openDesk>>

const TEXT = await fixture('modelbay.json')
const CANCELLED = { code: 'MODEL_CANCELLED' }
/** Two models are checked. Then two providers, the models and a route are written. */
const STEPS = 7

function atEachStep({ app }: Desk, act: (done: number | undefined) => unknown) {
  return app.changes.subscribe(({ topic }) => topic === 'transfer' && act(app.transfer.importProgress(workspace)?.done))
}

test('an import that is stopped at any step adds nothing, and can be run again', async () => {
  const desk = await openDesk()
  const { transfer, providers, routes, health } = desk.app
  for (let last = 1; last <= STEPS; last++) {
    const unsubscribe = atEachStep(desk, (done) => done === last && transfer.stopImport(workspace))
    await expect(desk.importText(TEXT)).rejects.toMatchObject(CANCELLED)
    unsubscribe()
    const left = [providers.list(workspace), desk.models(), routes.list(workspace), health.audit(workspace)]
    expect(await Promise.all(left)).toEqual([[], {}, [], []])
  }
  expect((await desk.importFile()).models).toHaveLength(2)
})

test('progress rises to its total, and meanwhile nobody sees half of the import', async () => {
  const desk = await openDesk()
  using other = new DatabaseSync(join(desk.home, STORE_FILE))
  const seen: unknown[] = []
  const providers = other.prepare('SELECT name FROM providers')
  atEachStep(desk, () => seen.push([desk.app.transfer.importProgress(workspace), providers.all()]))
  await desk.importText(TEXT)
  expect(seen).toMatchObject(Array.from({ length: STEPS }, (_, nth) => [{ done: nth + 1 }, []]))
  expect(seen.at(-1)).toEqual([{ done: STEPS, total: STEPS }, []])
})

test.each(['Stop', 'its signal'])('a large import, on the worker, reports progress, and ends with %s', async (how) => {
  const desk = await openDesk()
  const { transfer, changes } = desk.app
  await writeFile(desk.path, TEXT.padEnd(100_000))
  // The lock keeps the import from finishing before it is stopped.
  using rival = new DatabaseSync(join(desk.home, STORE_FILE))
  rival.exec('BEGIN IMMEDIATE')
  const caller = new AbortController()
  const importing = transfer.importFile({ workspace, path: desk.path, dry_run: false }, caller.signal)
  await new Promise((resolve) => changes.subscribe(({ topic }) => topic === 'transfer' && resolve(topic)))
  expect([transfer.importProgress(workspace), transfer.importProgress('other')]).toMatchObject([{ done: 1 }, null])

  if (how === 'Stop') transfer.stopImport(workspace)
  else caller.abort()
  rival.exec('ROLLBACK')
  await expect(importing).rejects.toMatchObject(CANCELLED)
  expect([await desk.models(), transfer.importProgress(workspace)]).toEqual([{}, null])
})

test("another workspace's Stop ends nothing, and the window gets the whole report", async () => {
  const desk = await openDesk()
  const preview = await desk.importText(TEXT, { dry_run: true })
  const importing = desk.app.transfer.importForWindow({ workspace, path: desk.path, dry_run: false })
  desk.app.transfer.stopImport('other')
  expect(await decompress(await importing)).toEqual({ ...preview, dry_run: false })
})

test('an export that is stopped writes no file, on either thread', async () => {
  const { app, path } = await openDesk()
  const request = { workspace, path, format: 'modelbay' } as const
  const caller = new AbortController()
  const { signal } = caller
  const exports = [app.transfer.exportFile(request, { signal }), app.transfer.exportForWindow(request, signal)]
  caller.abort()
  expect(await Promise.allSettled(exports)).toMatchObject([{ reason: CANCELLED }, { reason: CANCELLED }])
  expect(existsSync(path)).toBe(false)
})
