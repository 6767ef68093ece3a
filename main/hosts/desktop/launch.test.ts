import { readFileSync, writeFileSync } from 'node:fs'
import { dirname, join } from 'node:path'
import { expect, test } from 'vitest'
import { launch } from '#e2e/support/electron-stand-in/launch.ts'
import { makeScratch, type Scratch } from '#e2e/support/index.ts'
import { rawStore } from '#e2e/support/scratch-store.ts'
import words from '#locales/en/desktop.json' with { type: 'json' }
import { STORE_FILE } from '#main/store/store-file.ts'

const DAMAGE = 'This is no database. '.repeat(400)
const MARK_NEWER = "INSERT INTO app_data_migrations SELECT max(version) + 1, 'future', '' FROM app_data_migrations"

function damageStore({ home }: Scratch) {
  const store = join(home, STORE_FILE)
  writeFileSync(store, DAMAGE)
  return store
}

test('a command runs without the window or the instance lock, and gives its status', async () => {
  await using scratch = await makeScratch()
  const listed = await launch(['--no-sandbox', 'list', '--json'], scratch)
  expect(listed).toMatchObject({ status: 0, record: { askedForLock: false, menu: [] } })
  expect(JSON.parse(listed.stdout)).toEqual([])
  expect(await launch(['show', 'absent'], scratch)).toMatchObject({ status: 1 })
  expect(await launch(['nonsense'], scratch)).toMatchObject({ status: 2 })
})

test('a piped key is read, and arguments follow a URL only after `--`', async () => {
  await using scratch = await makeScratch()
  const add = ['add', 'a', '--protocol', 'openai_responses', '--base-url', 'http://127.0.0.1:9/v1', '--model', 'm']
  const piped = { ...scratch, input: 'sk-for-this-test-wxyz\r\n' }
  expect(await launch([...add, '--key-stdin'], piped)).toMatchObject({ stdout: '', stderr: '', record: undefined })
  const added = await launch(['--', ...add, '--key-stdin', '--json'], piped)
  expect(added).toMatchObject({ status: 0, stdout: expect.stringContaining('wxyz') })
})

test('a second instance leaves without opening anything', async () => {
  await using scratch = await makeScratch()
  const second = await launch([], { ...scratch, answers: { hasLock: false } })
  expect(second).toMatchObject({ status: 0, record: { askedForLock: true, menu: [] } })
})

test('a data folder that cannot be made is a named error', async () => {
  await using scratch = await makeScratch()
  const env = { ...scratch.env, MODELBAY_HOME: join(scratch.home, 'file') }
  writeFileSync(env.MODELBAY_HOME, '')
  expect(await launch([], { env })).toMatchObject({
    status: 1,
    record: { errorBoxes: ['The change could not be saved.'] },
  })
})

test('a damaged store is named in the system’s language, and quitting leaves it alone', async () => {
  await using scratch = await makeScratch()
  await launch(['list'], scratch)
  const store = damageStore(scratch)
  const { status, record } = await launch([], { ...scratch, answers: { locale: 'zh-CN' } })
  expect(status).toBe(1)
  expect(record.messageBoxes).toMatchObject([{ message: '无法读取数据。', buttons: ['选择备份…', '退出'] }])
  expect(readFileSync(store, 'utf8')).toBe(DAMAGE)
})

test('after a foreign file is refused, the latest backup replaces a damaged store', async () => {
  await using scratch = await makeScratch()
  expect(await launch(['backup'], scratch)).toMatchObject({ status: 0 })
  damageStore(scratch)
  const { choose, latest, restore } = words.recovery
  const answers = { buttons: [choose, latest, restore], paths: [import.meta.filename] }
  expect(await launch([], { ...scratch, answers })).toMatchObject({
    status: 0,
    record: { relaunched: true, errorBoxes: [expect.any(String)] },
  })
  expect(await launch([], scratch)).toMatchObject({ status: 0, record: { messageBoxes: [], errorBoxes: [] } })
})

test.runIf(process.platform === 'linux')('without a display, a command restarts headless, once', async () => {
  await using scratch = await makeScratch()
  const restartOf = async (args: string[], more = {}) =>
    (await launch(args, { env: { ...scratch.env, ...more } })).record.restartedWith
  const restarted = await restartOf(['--version'])
  expect(restarted).toEqual([process.execPath, '--ozone-platform=headless', '--version'])
  expect(await restartOf(restarted!.slice(1))).toBeNull()
  expect(await restartOf(['--version'], { DISPLAY: ':0' })).toBeNull()

  const APPIMAGE = '/apps/Some.AppImage'
  expect((await restartOf(['--version'], { APPIMAGE, APPDIR: dirname(process.execPath) }))![0]).toBe(APPIMAGE)
  expect((await restartOf(['--version'], { APPIMAGE, APPDIR: '/another/mount' }))![0]).toBe(process.execPath)
})

test('a newer store is rolled back to its backup, but only once that is confirmed', async () => {
  await using scratch = await makeScratch()
  await launch(['backup'], scratch)
  rawStore(scratch.home).exec(MARK_NEWER).close()
  const { latest, cancel, quit, restore } = words.recovery
  const declined = await launch([], { ...scratch, answers: { buttons: [latest, cancel, quit] } })
  expect(declined).toMatchObject({ status: 1, record: { relaunched: false } })
  expect(declined.record.messageBoxes[0]?.detail).toContain('STORE_TOO_NEW')
  const accepted = await launch([], { ...scratch, answers: { buttons: [latest, restore] } })
  expect(accepted).toMatchObject({ status: 0, record: { relaunched: true, errorBoxes: [] } })
  expect(await launch(['list'], scratch)).toMatchObject({ status: 0 })
})
