import { existsSync } from 'node:fs'
import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { STORE_FILE } from '#main/store/store.ts'
import { fixture, openDesk, workspace } from './testing/desk.ts'

type Desk = Awaited<ReturnType<typeof openDesk>>

const TEXT = await fixture('modelbay.json')
/** Two models are checked, sealed and inserted, and then one route. */
const STEPS = [1, 2, 3, 4, 5, 6, 7]

// On a clock that races, every step ends its slice.
beforeEach(() => {
  let now = 0
  vi.spyOn(performance, 'now').mockImplementation(() => (now += 1000))
})
afterEach(() => void vi.restoreAllMocks())

function atStep({ app }: Desk, step: number, act: () => void) {
  return app.changes.subscribe(({ topic }) => {
    if (topic === 'transfer' && app.transfer.importProgress(workspace)?.done === step) act()
  })
}

test('an import that is stopped at any step adds nothing, and can be run again', async () => {
  const desk = await openDesk()
  const { transfer, routes, health } = desk.app
  for (const step of STEPS) {
    const unsubscribe = atStep(desk, step, () => transfer.stopImport(workspace))
    await expect(desk.importText(TEXT)).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
    expect([await desk.models(), await routes.list(workspace), await health.audit(workspace)]).toEqual([{}, [], []])
    unsubscribe()
  }
  expect((await desk.importText(TEXT)).models).toHaveLength(2)
})

test("an import ends with its caller's signal", async () => {
  const desk = await openDesk()
  await writeFile(desk.path, TEXT)
  const caller = new AbortController()
  atStep(desk, 5, () => caller.abort())
  const importing = desk.app.transfer.importFile({ workspace, path: desk.path, dry_run: false }, caller.signal)
  await expect(importing).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
  expect(await desk.models()).toEqual({})
})

test('progress counts every step, and belongs to its workspace, as a stop does', async () => {
  const desk = await openDesk()
  const { transfer, changes } = desk.app
  const seen: unknown[] = []
  changes.subscribe(({ topic }) => {
    if (topic !== 'transfer') return
    seen.push([{ ...transfer.importProgress(workspace) }, transfer.importProgress('other')])
    transfer.stopImport('other')
  })
  await desk.importText(TEXT)
  expect(seen).toEqual(STEPS.map((done) => [{ done, total: STEPS.length }, null]))
  expect(transfer.importProgress(workspace)).toBeNull()
})

test('between two steps nobody sees half of an import, in this process or another', async () => {
  const desk = await openDesk()
  using other = new DatabaseSync(join(desk.home, STORE_FILE))
  const { promise: here, resolve } = Promise.withResolvers()
  let elsewhere
  atStep(desk, STEPS.length, () => {
    elsewhere = other.prepare('SELECT name FROM model_configs').all()
    resolve(desk.models())
    desk.app.transfer.stopImport(workspace)
  })
  await expect(desk.importText(TEXT)).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
  expect([await here, elsewhere]).toEqual([{}, []])
})

test('an export that is stopped writes no file', async () => {
  const { app, path } = await openDesk()
  const exporting = app.transfer.exportFile({ workspace, path, format: 'modelbay' }, AbortSignal.abort())
  await expect(exporting).rejects.toMatchObject({ code: 'MODEL_CANCELLED' })
  expect(existsSync(path)).toBe(false)
})
