import { writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import { expect, test } from 'vitest'
import { modelAt } from '#e2e/support/index.ts'
import { insertModel, requireModel } from '#main/store/tables/model-configs.ts'
import { openHealthApp, pass, RESPONSES, workspace } from './testing/health-app.ts'

const PAUSED = { code: 'MODEL_ROLLOUT_PAUSED' }

/** `chat` is the default, and `risky` is in service at the place that `pause` pauses. */
async function withModels() {
  const bay = await openHealthApp()
  await bay.addInService(modelAt(bay.server, 'openai_chat_completions', { name: 'chat' }))
  await bay.addInService(modelAt(bay.server, RESPONSES, { name: 'risky' }))
  return { ...bay, move: { api_protocol: RESPONSES, base_url: bay.server.baseUrl(RESPONSES) } }
}

test('a paused model becomes the default only once it is resumed', async () => {
  const { app, store, pause, place } = await withModels()
  await pause()
  await expect(app.models.makeDefault(workspace, { name: 'risky' })).rejects.toMatchObject(PAUSED)
  const inserted = store.write(async (db) => {
    const risky = await requireModel(db, workspace, { name: 'risky' })
    await insertModel(db, { ...risky, id: 'new', name: 'new', is_default: true })
  })
  await expect(inserted).rejects.toMatchObject(PAUSED)
  expect(await app.models.get(workspace, { name: 'chat' })).toMatchObject({ is_default: true })
  pass(60)
  await app.health.guard.resume(place)
  expect(await app.models.makeDefault(workspace, { name: 'risky' })).toMatchObject({ is_default: true })
})

test('a paused model joins no route, new or old', async () => {
  const { app, pause } = await withModels()
  const { id } = await app.routes.set(workspace, { name: 'old', members: ['chat'] })
  await pause()
  const members = ['chat', 'risky']
  await expect(app.routes.set(workspace, { name: 'new', members })).rejects.toMatchObject(PAUSED)
  await expect(app.routes.set(workspace, { name: 'old', members })).rejects.toMatchObject(PAUSED)
  await expect(app.routes.save(workspace, { name: 'new', members })).rejects.toMatchObject(PAUSED)
  await expect(app.routes.save(workspace, { name: 'renamed', members }, id)).rejects.toMatchObject(PAUSED)
  expect(await app.routes.list(workspace)).toMatchObject([{ name: 'old', members: [{ name: 'chat' }] }])
})

test.each([true, false])('an import leaves a paused model out of its routes (dry run: %s)', async (dry_run) => {
  const { app, home, server, pause } = await openHealthApp()
  await pause()
  const models = (['openai_chat_completions', RESPONSES] as const).map((id) => ({
    ...modelAt(server, id),
    keys: undefined,
  }))
  const routes = [
    { name: 'both', members: ['openai_chat_completions', RESPONSES] },
    { name: 'alone', members: [RESPONSES] },
  ]
  const path = join(home, 'models.json')
  await writeFile(path, JSON.stringify({ format: 'modelbay', version: 1, models, routes }))
  expect(await app.transfer.importFile({ workspace, path, dry_run })).toMatchObject({
    models: { length: 2 },
    routes: [{ name: 'both', members: ['openai_chat_completions'] }],
    notes: [{ name: 'both', error: { reason: 'member_paused' } }],
    skipped: [{ name: 'alone', error: { reason: 'route_paused' } }],
  })
})

test('Test and replace does not move the default there, even if the pause begins during the test', async () => {
  const { app, pause, move } = await withModels()
  const draft = await app.models.draft(workspace, { name: 'chat' }, move)
  await pause()
  await expect(app.verifier.replace(draft)).rejects.toMatchObject(PAUSED)
  await expect(app.models.draft(workspace, { name: 'chat' }, move)).rejects.toMatchObject(PAUSED)
  expect(await app.models.get(workspace, { name: 'chat' })).toMatchObject({
    api_protocol: 'openai_chat_completions',
    is_default: true,
  })
})

test('an edit moves no member of a route there, and a default only by ceasing to be one', async () => {
  const { app, pause, move } = await withModels()
  await app.routes.set(workspace, { name: 'route', members: ['chat'] })
  await pause()
  await expect(app.models.edit(workspace, { name: 'chat' }, move)).rejects.toMatchObject(PAUSED)
  await app.routes.remove(workspace, { name: 'route' })
  expect(await app.models.edit(workspace, { name: 'chat' }, move)).toMatchObject({ is_default: false })
})

test('first activation is allowed, and what is in service carries on', async () => {
  const { app, server, pause, addInService } = await openHealthApp()
  await pause()
  expect(await addInService(modelAt(server, RESPONSES, { name: 'first' }))).toMatchObject({ is_default: true })
  const draft = await app.models.draft(workspace, { name: 'first' }, { name: 'renamed' })
  expect(await app.verifier.replace(draft)).toMatchObject({ attempt_status: 'succeeded' })
  expect(await app.models.makeDefault(workspace, { name: 'renamed' })).toMatchObject({ in_service: true })
})

test('a member stays through a reordering, and other workspaces are not paused', async () => {
  const { app, server, pause } = await withModels()
  await app.routes.set(workspace, { name: 'route', members: ['chat', 'risky'] })
  await pause()
  const { members } = await app.routes.set(workspace, { name: 'route', members: ['risky', 'chat'] })
  expect(members).toMatchObject([{ name: 'risky', in_service: true }, { name: 'chat' }])
  await app.workspaces.create('other')
  await app.models.create('other', modelAt(server, RESPONSES))
  expect(await app.routes.set('other', { name: 'route', members: [RESPONSES] })).toMatchObject({
    members: { length: 1 },
  })
})
