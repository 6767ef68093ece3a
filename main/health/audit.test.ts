import { expect, test } from 'vitest'
import { modelAt } from '#e2e/support/index.ts'
import { audit } from '#main/store/tables/audit-log.ts'
import { openHealthApp, RESPONSES, workspace } from './testing/health-app.ts'

test('tells the life of a model and its route, without a key, header, query or option', async () => {
  const { app, server, addInService } = await openHealthApp()
  const { id } = await addInService(modelAt(server, 'openai_chat_completions', { name: 'one' }))
  await app.routes.set(workspace, { name: 'route', members: ['one'] })
  await app.routes.set(workspace, { name: 'route', members: ['one'] })
  await app.models.edit(
    workspace,
    { id },
    {
      name: 'two',
      base_url: `${server.baseUrl('openai_chat_completions')}?team=private-query`,
      keys: ['private-key-0123456789'],
      headers: { 'X-Team': 'private-header' },
      protocol_options: { seed: 987654 },
    },
  )
  await app.fleet.applyToMany(workspace, [{ id }], 'remove')
  await app.routes.remove(workspace, { name: 'route' })

  const entries = (await app.health.audit(workspace)).toReversed()
  expect(entries.map(({ name, action }) => `${name} ${action}`).join(', ')).toBe(
    'one created, one verified, one enabled, one made_default, route created, two edited, two disabled, route edited, two removed, route removed',
  )
  expect(entries[5]?.changes).toEqual([
    { field: 'name', from: 'one', to: 'two' },
    { field: 'base_url' },
    { field: 'protocol_options' },
    { field: 'credentials' },
  ])
  expect(JSON.stringify(entries)).not.toMatch(/private|987654/)
})

test('limits and thresholds show in every workspace, and preferences and models do not', async () => {
  const { app, server } = await openHealthApp()
  await app.workspaces.create('other')
  await app.models.create(workspace, modelAt(server, RESPONSES))
  await app.settings.update({
    theme: 'dark',
    max_images: 6,
    guard_min_success_percent: 95,
    guard_slowdown_pauses: true,
  })
  expect(await app.health.audit('other')).toMatchObject([
    { subject: 'setting', name: 'guard_slowdown_pauses', changes: [{ from: 'false', to: 'true' }] },
    { subject: 'setting', name: 'guard_min_success_percent', changes: [{ from: 98, to: 95 }] },
  ])
})

test('comes 100 at a time, and keeps the latest 100,000', async () => {
  const { app, store } = await openHealthApp()
  const add = (count: number) =>
    store.write(async (db) => {
      for (let n = 0; n < count; n++) await audit(db, 'model', { tenant_id: workspace, name: 'm' }, 'created')
    })
  await add(150)
  const first = await app.health.audit(workspace)
  expect([first.length, first[0]?.id]).toEqual([100, 150])
  expect(await app.health.audit(workspace, first.at(-1)?.id)).toHaveLength(50)
  await store.write((db) => db.updateTable('audit_log').set({ id: 100_000 }).where('id', '=', 150).execute())
  await add(2)
  expect(await app.health.audit(workspace, 4)).toMatchObject([{ id: 3 }])
})
