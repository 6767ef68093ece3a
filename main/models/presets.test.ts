import { expect, test } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { findPreset, PRESETS, presetEndpoint } from './presets.ts'

test('every endpoint of every preset saves as a valid model', async () => {
  await using core = await openTestApp()
  const endpoints = PRESETS.flatMap((preset) => preset.endpoints)
  for (const [nth, endpoint] of endpoints.entries()) {
    const base_url = endpoint.base_url.replace('<resource>', 'mine')
    await core.app.models.create('default', { ...endpoint, base_url, name: `m${nth}`, model: 'm', no_key: true })
  }
  expect(await core.app.models.list('default')).toHaveLength(endpoints.length)
})

test('a placeholder left in the Base URL is refused by name', async () => {
  await using core = await openTestApp()
  const model = { ...presetEndpoint('azure').endpoint, name: 'a', model: 'm', no_key: true }
  await expect(core.app.models.create('default', model)).rejects.toMatchObject({
    details: { reason: 'url_placeholder' },
  })
})

test.each(Object.entries({ Claude: 'anthropic', tongyi: 'qwen', dashscope: 'qwen', kimi: 'moonshot', glm: 'zhipu' }))(
  '%s finds %s',
  (alias, id) => expect(findPreset(alias).id).toBe(id),
)
