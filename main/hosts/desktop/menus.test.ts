import { expect, test } from 'vitest'
import words from '#locales/zh-CN/desktop.json' with { type: 'json' }
import { menuBar } from './menus.ts'

test.each(['darwin', 'win32', 'linux'] as const)('%s can edit, close and quit, in the chosen language', (system) => {
  const items = menuBar(words, system, { showScreen() {}, openDataFolder() {} }).flatMap(
    ({ submenu }) => submenu as { role?: string }[],
  )
  for (const role of ['undo', 'copy', 'paste', 'selectAll', 'close', 'quit', 'about'] as const) {
    expect(items.filter((item) => item.role === role)).toEqual([{ role, label: words.roles[role] }])
  }
  expect(items.some(({ role }) => role === 'hide')).toBe(system === 'darwin')
})
