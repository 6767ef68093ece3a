import { once } from 'node:events'
import { readdir, readFile } from 'node:fs/promises'
import { createServer } from 'node:http'
import { join } from 'node:path'
import { expect, test, vi } from 'vitest'
import { runPreload, startDesktop } from '#e2e/support/electron-stand-in/index.ts'
import { makeScratch } from '#e2e/support/index.ts'
import { createApp } from '#main/app.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import { autostartEntry } from './autostart-entry.ts'

const PATIENCE = { timeout: 30_000 }

test('an autostart entry quotes any path', () => {
  expect(autostartEntry('/opt/my apps/$5 "100%"', '--flag')).toContain(
    String.raw`Exec="/opt/my apps/\\$5 \\"100%%\\"" --flag`,
  )
})

test.runIf(process.platform === 'linux')(
  'at login the app starts in the tray, and the window can undo that',
  async () => {
    await using scratch = await makeScratch()
    Object.assign(process.env, scratch.env, { XDG_CONFIG_HOME: scratch.env.HOME })
    const placeholder = createServer()
    const port = Number(new URL(await listenOnLoopback(placeholder, 0)).port)
    await once(placeholder.close(), 'close')
    const app = await createApp({ version: '0.0.0-test', ...scratch })
    await app.gateway.configure({ enabled: true, port })
    await app.close()

    const electron = startDesktop(['--at-login'])
    await vi.waitFor(() => expect(electron.app.listenerCount('activate')).toBe(1), PATIENCE)
    expect([electron.record.trays.length, electron.BrowserWindow.getAllWindows().length]).toEqual([1, 0])

    electron.app.emit('second-instance')
    await vi.waitFor(() => expect(electron.BrowserWindow.getAllWindows()[0]?.shown).toBe(true), PATIENCE)
    vi.stubGlobal('window', runPreload(electron, { url: 'modelbay://app/', parent: null }))
    const { api } = await import('#renderer/transport.ts')
    vi.unstubAllGlobals()
    const folder = join(scratch.env.HOME, 'autostart')
    expect(await api.connections.startAtLogin({ on: true })).toBe(true)
    expect(await readFile(join(folder, 'modelbay.desktop'), 'utf8')).toContain(`Exec="${process.execPath}" --at-login`)
    expect(await api.connections.startAtLogin({ on: false })).toBe(false)
    expect(await readdir(folder)).toEqual([])

    electron.app.quit()
    await vi.waitFor(() => expect(electron.record.exitStatus).toBe(0), PATIENCE)
  },
)
