import { once } from 'node:events'
import { type AddressInfo, createServer } from 'node:net'
import { afterAll, beforeAll, expect, onTestFinished, test, vi } from 'vitest'
import { type ContractServer, GREETING, PROTOCOL_IDS, startContractServer } from '#e2e/support/contract-server/index.ts'
import { type Frame, runPreload, type StandIn, startDesktop } from '#e2e/support/electron-stand-in/index.ts'
import { makeScratch, modelAt, type Scratch } from '#e2e/support/index.ts'
import { aCall } from '#main/activity/testing/calls.ts'
import { createApp } from '#main/app.ts'
import { openLog } from '#main/log/logger.ts'
import { insertAlert } from '#main/store/tables/alerts.ts'
import { openStore } from '#main/store/store.ts'
import { textOf } from '#shared/neutral.ts'

const PAGE = 'modelbay://app/'
const OWN_FRAME = { url: PAGE, parent: null }
const PATIENCE = { timeout: 30_000 }
const workspace = 'default'

let scratch: Scratch
let server: ContractServer
let electron: StandIn

const mainWindow = () => electron.BrowserWindow.getAllWindows()[0]!
const fetchPage = (url: string) => electron.record.schemes.get('modelbay')!({ url })

/** Loads a page: the built preload, then the renderer's own transport. */
async function loadPage(frame: Frame | null) {
  vi.stubGlobal('window', runPreload(electron, frame))
  vi.resetModules()
  const transport = await import('#renderer/transport.ts')
  vi.unstubAllGlobals()
  return transport
}

beforeAll(async () => {
  scratch = await makeScratch()
  server = await startContractServer()
  Object.assign(process.env, scratch.env)
  electron = startDesktop()
  await vi.waitFor(() => expect(mainWindow().shown).toBe(true), PATIENCE)
})

afterAll(async () => {
  electron.app.quit()
  await vi.waitFor(() => expect(electron.record).toMatchObject({ exitStatus: 0, errorBoxes: [] }), PATIENCE)
  await server.close()
  await scratch.remove()
})

test.each(PROTOCOL_IDS)('adds, verifies, activates and gets a reply over the port: %s', async (protocol) => {
  const { api } = await loadPage(OWN_FRAME)
  const { id } = await api.models.create({ workspace, model: modelAt(server, protocol) })
  await api.verification.start({ workspace, id, activate: true })
  await expect
    .poll(() => api.models.list({ workspace }), PATIENCE)
    .toMatchObject([{ trust_status: 'verified', in_service: true, is_default: true }])

  await api.replies.start({ workspace, id, prompt: 'Hello' })
  await expect.poll(() => api.replies.get({ workspace, id })).toMatchObject({ status: 'completed' })
  expect(textOf((await api.replies.get({ workspace, id }))!.content)).toBe(GREETING)
  expect(JSON.stringify(await api.models.remove({ workspace, id }))).not.toContain(server.key)
})

test('events and typed errors cross the port', async () => {
  const { api } = await loadPage(OWN_FRAME)
  const events = await api.events()
  expect((await events.next()).value).toEqual({ type: 'changed', topic: 'store' })
  await api.settings.update({ theme: 'dark' })
  expect((await events.next()).value).toEqual({ type: 'changed', topic: 'settings' })
  await events.return?.()
  await expect(api.models.enable({ workspace, id: 'none' })).rejects.toMatchObject({
    data: { code: 'MODEL_CONFIG_NOT_FOUND' },
  })
})

test.each([
  ['another site', { url: 'https://example.invalid/', parent: null }],
  ['a look-alike host', { url: 'modelbay://app.example.invalid/', parent: null }],
  ['a frame inside the page', { url: PAGE, parent: OWN_FRAME }],
  ['a frame that has gone', null],
])('closes the port of %s', async (_, frame) => {
  const page = runPreload(electron, frame) as Window & Record<string, unknown>
  const heard = new Promise((resolve) => page.modelbay!.on('close', () => resolve('closed')))
  expect(await heard).toBe('closed')
})

test('the page is sandboxed and served under the content security policy', async () => {
  expect(mainWindow().webPreferences).toMatchObject({ sandbox: true, contextIsolation: true, nodeIntegration: false })
  expect(electron.record.privileged).toEqual(['modelbay'])
  expect((await fetchPage(PAGE)).headers.get('content-security-policy')).toContain("script-src 'self';")
})

test.each([`${PAGE}..%2Fmain%2Fcli.js`, `${PAGE}%`, `${PAGE}missing.js`, 'modelbay://other/index.html'])(
  'serves nothing for %s',
  async (url) => {
    expect((await fetchPage(url)).status).toBe(404)
  },
)

test('the page cannot navigate or open windows, and only https links reach the browser', () => {
  const { webContents } = mainWindow()
  for (const url of ['https://example.invalid/', 'file:///notes.txt']) {
    const navigation = Object.assign(new Event('will-navigate', { cancelable: true }), { url })
    webContents.emit('will-navigate', navigation)
    expect(navigation.defaultPrevented).toBe(true)
    expect(webContents.openWindow!({ url })).toEqual({ action: 'deny' })
  }
  expect(electron.record.openedExternally).toEqual(['https://example.invalid/', 'https://example.invalid/'])
})

test('the page is refused the camera', async () => {
  expect(await new Promise((grant) => mainWindow().webContents.askPermission!(null, 'media', grant))).toBe(false)
  expect(mainWindow().webContents.checkPermission!(null, 'media')).toBe(false)
})

test('the menus and the native theme follow the settings', async () => {
  const { api } = await loadPage(OWN_FRAME)
  const titles = () => electron.record.menu.map(({ label }) => label)
  expect(titles()).toContain('Edit')
  await api.settings.update({ language: 'zh-CN', theme: 'light' })
  await expect.poll(titles).toContain('编辑')
  expect(electron.nativeTheme.themeSource).toBe('light')
})

test('the shortcut for settings opens them', async () => {
  const items = electron.record.menu.flatMap(({ submenu }) => submenu as { accelerator?: string; click(): void }[])
  items.find(({ accelerator }) => accelerator === 'CmdOrCtrl+,')!.click()
  await expect.poll(() => mainWindow().webContents.scripts).toEqual(['location.hash = "#/settings"'])
})

test('a text field has a context menu', () => {
  mainWindow().webContents.emit('context-menu', {}, { isEditable: true, selectionText: '' })
  expect(electron.record.popup.map(({ role }) => role)).toContain('paste')
})

test('a second launch brings back the one window, whose bounds Electron is told to remember', () => {
  mainWindow().minimized = true
  electron.app.emit('second-instance')
  expect(electron.BrowserWindow.getAllWindows()).toMatchObject([
    { minimized: false, options: { name: 'main', windowStatePersistence: true } },
  ])
})

test('a second launch shows a window that is still hidden', () => {
  Object.assign(mainWindow(), { shown: false, focused: false })
  electron.app.emit('second-instance')
  expect(mainWindow()).toMatchObject({ shown: true, focused: true })
})

test('on macOS the app outlives its window, and the Dock opens another', async () => {
  const system = vi.spyOn(process, 'platform', 'get').mockReturnValue('darwin')
  mainWindow().close()
  system.mockRestore()
  electron.app.emit('activate')
  await expect.poll(() => mainWindow().shown).toBe(true)
  expect(electron.record.exitStatus).toBeUndefined()
})

test.each(['open', 'save'] as const)('the native dialog gives a path to %s, or null if cancelled', async (purpose) => {
  const { api } = await loadPage(OWN_FRAME)
  electron.answers.paths.push('/backups/mine.db')
  expect(await api.files.choosePath({ purpose })).toBe('/backups/mine.db')
  expect(await api.files.choosePath({ purpose })).toBeNull()
})

test('an alert that another process raises is notified in the chosen language, opens its subject, and goes with the alert', async () => {
  const { api } = await loadPage(OWN_FRAME)
  await api.settings.update({ language: 'zh-CN' })
  const store = await openStore(scratch.home, openLog(scratch.home))
  const news = { kind: 'retest_failed', model_id: null, model_name: '<b>', error_code: 'MODEL_TIMEOUT' } as const
  await store.write((db) => insertAlert(db, workspace, Date.now(), news))
  await store.close()
  await expect
    .poll(() => electron.record.notifications, PATIENCE)
    .toMatchObject([{ title: '定时复测失败', body: expect.stringContaining('‹b› ') }])
  electron.record.notifications[0]!.emit('click')
  await expect.poll(() => mainWindow().webContents.scripts.at(-1)).toContain('#/in/default/models')
  const { alerts } = await api.health.report({ workspace })
  await api.health.dismiss({ workspace, ids: alerts.map(({ id }) => id) })
  await expect.poll(() => electron.record.notifications, PATIENCE).toEqual([])
})

test('the gateway has a tray icon with today’s spend and outlives the window, and stopping it there ends the app', async () => {
  const { api } = await loadPage(OWN_FRAME)
  const { record } = electron
  const choose = (wanted: string) =>
    (record.trays[0]!.menu.find(({ label }) => label === wanted)!.click as () => void)()
  const probe = createServer().listen(0, '127.0.0.1')
  await once(probe, 'listening')
  const { port } = probe.address() as AddressInfo
  await once(probe.close(), 'close')
  expect(record.trays).toEqual([])

  const { url } = await api.gateway.configure({ enabled: true, port })
  await api.settings.update({ language: 'en' })
  await expect
    .poll(() => record.trays)
    .toMatchObject([
      { toolTip: expect.stringContaining(`Gateway running at ${url}`), image: { widths: { 1: 16, 2: 32 } } },
    ])
  expect(record.trays[0]!.menu.at(-1)).toMatchObject({ role: 'quit' })

  const tray = record.trays[0]!
  const other = await createApp({ version: '0', home: scratch.home, env: scratch.env })
  other.callLog.record(aCall([{ cost_usd: 100, started_at: new Date().setHours(0, 0, 0, -1) }]))
  other.callLog.record(aCall([{ cost_usd: 1.25, estimated: true }, { cost_usd: 2 }, {}]))
  await other.close()
  await expect.poll(() => tray.toolTip, PATIENCE).toMatch(/^Spent today: ≈\$3.25 \(unpriced requests: \d+\)\n/)
  const open = tray.menu
  tray.menuEvents.emit('menu-will-show')
  await api.settings.update({ language: 'zh-CN', currency: 'CNY', currency_rate: 8 })
  await expect.poll(() => record.menu.map(({ label }) => label)).toContain('编辑')
  expect(tray.menu).toBe(open)
  tray.menuEvents.emit('menu-will-close')
  await expect.poll(() => tray.menu[1]?.label, PATIENCE).toMatch(/^今日支出：≈¥26.00（另有/)
  await api.settings.update({ language: 'en' })
  await expect.poll(() => tray.toolTip).toContain('Gateway running')

  const elsewhere = await createApp({ version: '0', home: scratch.home, env: scratch.env })
  onTestFinished(() => elsewhere.close())
  await elsewhere.workspaces.create('tray')
  const endpoint = await startContractServer()
  onTestFinished(() => endpoint.close())
  for (const name of ['big', 'R&D']) {
    await elsewhere.models.create('tray', modelAt(endpoint, 'openai_chat_completions', { name }))
    await elsewhere.verifier.verify('tray', { name }, { activate: true, enable: true })
  }
  const itemIn = (items, label: string) =>
    items.flatMap((item) => (item.label === label ? item : (itemIn(item.submenu ?? [], label) ?? [])))[0]
  const fastOptions = (holder: string) =>
    itemIn(itemIn(tray.menu, 'tray')?.submenu ?? tray.menu, `Fast: ${holder}`)?.submenu
  await expect
    .poll(() => itemIn(fastOptions('Same as Default') ?? [], 'R&&D'), PATIENCE)
    .toMatchObject({ checked: false })
  itemIn(fastOptions('Same as Default'), 'R&&D').click()
  await expect.poll(() => fastOptions('R&&D')).toContainEqual(expect.objectContaining({ label: 'R&&D', checked: true }))
  expect((await elsewhere.roles.list('tray'))[1]).toMatchObject({ role: 'fast', name: 'R&D' })

  const outdated = itemIn(fastOptions('R&&D'), 'big')
  await elsewhere.models.disable('tray', { name: 'big' })
  outdated.click()
  await expect.poll(() => record.messageBoxes).toMatchObject([{ type: 'warning' }])

  mainWindow().close()
  expect((await fetch(`${url}/v1/models`)).status).toBe(401)
  choose('Copy Address')
  expect(record.clipboard).toBe(url)
  choose('Open Modelbay')
  await expect.poll(() => mainWindow().shown).toBe(true)

  const system = vi.spyOn(process, 'platform', 'get').mockReturnValue('linux')
  mainWindow().close()
  expect(record.exitStatus).toBeUndefined()
  choose('Stop Gateway')
  await expect.poll(() => record).toMatchObject({ trays: [], exitStatus: 0 })
  system.mockRestore()
})
