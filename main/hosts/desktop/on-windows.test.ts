import { readFileSync } from 'node:fs'
import { afterEach, beforeEach, expect, test, vi } from 'vitest'
import { parse } from 'yaml'
import { record } from '#e2e/support/electron-stand-in/electron.ts'
import { setAppId } from './app-id.ts'
import { loginItem } from './login-item.ts'

vi.mock('electron', () => import('#e2e/support/electron-stand-in/electron.ts'))

beforeEach(() => {
  vi.spyOn(process, 'platform', 'get').mockReturnValue('win32')
  vi.spyOn(process, 'execPath', 'get').mockReturnValue(String.raw`C:\Users\A B\Modelbay\Modelbay.exe`)
})
afterEach(() => void vi.restoreAllMocks())

test('the app has the id that the installer gives its shortcuts', () => {
  setAppId()
  expect(record.appId).toBe(parse(readFileSync('electron-builder.yml', 'utf8')).appId)
})

test('the login item is found in a folder with a space, unless Task Manager has disabled it', async () => {
  const item = loginItem()!
  await item.turn(true)
  expect(item.isOn()).toBe(true)
  record.loginItem!.enabled = false
  expect(item.isOn()).toBe(false)
  await item.turn(true)
  expect(item.isOn()).toBe(true)
  await item.turn(false)
  expect([item.isOn(), record.loginItem]).toEqual([false, null])
})
