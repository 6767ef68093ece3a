import { expect, test } from 'vitest'
import { rawStore, refusalOf, scratchStore } from '#e2e/support/scratch-store.ts'
import { DEFAULT_SETTINGS } from '#shared/settings.ts'
import { SettingsService } from './settings.ts'

test('an update changes only what it names, and a value from a newer version reads as the default', async () => {
  const { home, store, changes } = await scratchStore()
  const settings = new SettingsService(store, changes)
  await settings.update({ theme: 'dark' })
  expect(await settings.update({ language: 'zh-CN' })).toEqual({
    ...DEFAULT_SETTINGS,
    theme: 'dark',
    language: 'zh-CN',
  })
  rawStore(home).exec(`UPDATE settings SET value_json = '"sepia"' WHERE name = 'theme'`)
  expect(await settings.get()).toEqual({ ...DEFAULT_SETTINGS, language: 'zh-CN' })
})

test.each([
  [{ language: 'en', theme: 'sepia' }, 'theme'],
  [{ language: 'en', colour: 'red' }, 'colour'],
  ['dark', null],
])('%j is refused and changes nothing', async (patch, field) => {
  const { store, changes } = await scratchStore()
  const settings = new SettingsService(store, changes)
  expect(await refusalOf(() => settings.update(patch))).toMatchObject({ code: 'INPUT_INVALID', field })
  expect(await settings.get()).toEqual(DEFAULT_SETTINGS)
})
