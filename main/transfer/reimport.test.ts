import { writeFile } from 'node:fs/promises'
import { expect, test } from 'vitest'
import { openDesk, reasons, workspace } from './testing/desk.ts'
import { APP_SECRET, fernet, writeStaffDeck } from './testing/staffdeck-file.ts'

type Desk = Awaited<ReturnType<typeof openDesk>>

const CHANGED = { details: { reason: 'import_changed' } }
const at = (host: string) => ({
  api_protocol: 'openai_chat_completions',
  base_url: `https://${host}.example/v1`,
  model: 'm',
})

/** A LiteLLM group called `main`. Each entry is `HOST` or `HOST:KEY`. */
function group(...entries: string[]) {
  const model_list = entries.map((entry) => {
    const [host = '', api_key = 'none'] = entry.split(':')
    return { model_name: 'main', litellm_params: { model: 'openai/m', api_base: at(host).base_url, api_key } }
  })
  return JSON.stringify({ model_list })
}

/** The route's members, as `NAME@HOST`. */
async function route({ app, models }: Desk) {
  const [saved, byName] = [await app.routes.list(workspace), await models()]
  return saved[0]?.members.map(({ name }) => `${name}@${/\/\/(\w+)/.exec(byName[name]?.base_url ?? '')?.[1]}`)
}

test.each([
  ['gains a first entry', ['a', 'b'], ['c', 'a', 'b'], ['main-3@c', 'main-1@a', 'main-2@b'], 3],
  ['is reordered', ['a', 'b'], ['b', 'a'], ['main-2@b', 'main-1@a'], 2],
  ['swaps an entry', ['a', 'b'], ['c', 'b'], ['main-3@c', 'main-2@b'], 3],
  ['swaps them all', ['a', 'b'], ['c', 'd'], ['main-3@c', 'main-4@d'], 4],
  ['shrinks to one', ['a', 'b'], ['b'], ['main-2@b'], 2],
  ['grows from one', ['a'], ['b', 'a'], ['main-1@b', 'main-2@a'], 2],
  ['gains a key on one host', ['a:k1', 'a:k2'], ['a:k3', 'a:k2', 'a:k1'], ['main-3@a', 'main-2@a', 'main-1@a'], 3],
])('a group that %s doubles nothing, and its route follows the file', async (_, first, second, members, total) => {
  const desk = await openDesk()
  await desk.importText(group(...first))
  await desk.importText(group(...second))
  expect(await route(desk)).toEqual(members)
  expect(Object.keys(await desk.models())).toHaveLength(total)
  expect(await desk.importFile()).toMatchObject({ models: [], routes: [], changed_routes: [] })
})

test('a renamed or mended member is still recognised, and one added by hand keeps its place', async () => {
  const desk = await openDesk()
  const { models, routes } = desk.app
  await desk.importText(group('a', 'b'))
  await models.edit(workspace, { name: 'main-1' }, { name: 'north' })
  await models.edit(workspace, { name: 'main-2' }, { base_url: 'https://b.example/', temperature: 1 })
  await models.create(workspace, { name: 'mine', ...at('z'), no_key: true })
  await routes.set(workspace, { name: 'main', members: ['mine', 'north', 'main-2'] })
  const report = await desk.importText(group('b', 'c', 'a'))
  expect(await route(desk)).toEqual(['mine@z', 'main-2@b', 'main-1@c', 'north@a'])
  expect(reasons(report.skipped)).toEqual(['main-2: model_differs', 'north: already_here'])
  expect(report.changed_routes[0]?.before).toEqual(['mine', 'north', 'main-2'])
})

test('a changed key is reported, and a member whose entry cannot be read stays', async () => {
  const desk = await openDesk()
  await desk.importText(group('a:old', 'b'))
  const report = await desk.importText(group('a:new', 'b').replace(at('b').base_url, 'os.environ/UNSET'))
  expect(reasons(report.skipped)).toContain('main-1: model_differs')
  expect(await route(desk)).toEqual(['main-1@a', 'main-2@b'])
})

test('a route that merely has the name is left alone', async () => {
  const desk = await openDesk()
  await desk.app.models.create(workspace, { name: 'main-4', ...at('z'), no_key: true })
  await desk.app.routes.set(workspace, { name: 'main', members: ['main-4'] })
  expect(reasons((await desk.importText(group('a', 'b'))).skipped)).toEqual(['main: name_kept'])
  expect(await route(desk)).toEqual(['main-4@z'])
})

test.each(['modelbay', 'litellm'] as const)('a later %s export brings its route up to date', async (format) => {
  const [from, to] = [await openDesk(), await openDesk()]
  for (const name of ['a', 'b']) await from.app.models.create(workspace, { name, ...at(name), no_key: true })
  for (const members of [['a'], ['b', 'a']]) {
    await from.app.routes.set(workspace, { name: 'main', members })
    await to.importText((await from.exportText(format)).text)
  }
  expect(await route(to)).toEqual(['b@b', 'a@a'])
})

test.each([
  ['another entry', (desk: Desk) => writeFile(desk.path, group('a:os.environ/ONE', 'b', 'c'))],
  ['another variable', (desk: Desk) => writeFile(desk.path, group('a:os.environ/TWO', 'b'))],
  ['another value of the variable', (desk: Desk) => Object.assign(desk.app.platform.env, { ONE: 'other' })],
  [
    'a name that is now taken',
    ({ app }: Desk) => app.models.create(workspace, { name: 'main', ...at('z'), no_key: true }),
  ],
])('after a preview, %s stops the import', async (_, change) => {
  const desk = await openDesk({ ONE: 'same', TWO: 'same' })
  const { digest } = await desk.importText(group('a:os.environ/ONE', 'b'), { dry_run: true })
  await change(desk)
  const before = await desk.models()
  await expect(desk.importFile({ previewed: digest })).rejects.toMatchObject(CHANGED)
  expect(await desk.models()).toEqual(before)
})

test('a change that alters nothing in the preview does not stop the import', async () => {
  const desk = await openDesk()
  const { digest } = await desk.importText(group('a:key', 'b'), { dry_run: true })
  await desk.app.models.create(workspace, { name: 'mine', ...at('z'), no_key: true })
  await desk.importText(`// ours\n${group('a:key', 'b')}`, { previewed: digest })
  expect(await route(desk)).toEqual(['main-1@a', 'main-2@b'])
})

test('a key that StaffDeck changes after the preview stops the import', async () => {
  const desk = await openDesk({ APP_SECRET })
  using running = writeStaffDeck(desk.path, [{ name: 'a' }])
  const { digest } = await desk.importFile({ dry_run: true })
  running.prepare('UPDATE model_configs SET api_key_encrypted = ?').run(fernet('another key', APP_SECRET))
  await expect(desk.importFile({ previewed: digest })).rejects.toMatchObject(CHANGED)
})
