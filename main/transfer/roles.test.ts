import { afterAll, expect, test } from 'vitest'
import { startContractServer } from '#e2e/support/contract-server/index.ts'
import { modelAt } from '#e2e/support/index.ts'
import { nameVariables } from './provider-variables.ts'
import { openDesk, reasons, workspace } from './testing/desk.ts'

const server = await startContractServer()
afterAll(() => server.close())

const CHAT = 'openai_chat_completions'
const { base_url, model, keys } = modelAt(server, CHAT)
const relay = { name: 'relay', base_urls: { [CHAT]: base_url } }
const { key_variables = [] } = nameVariables({
  ...relay,
  key_status: 'missing',
  key_hints: [],
  header_names: [],
} as never)
const providers = [{ ...relay, key_variables }]
const models = ['big', 'quick', 'other'].map((name) => ({
  name,
  provider: 'relay',
  api_protocol: CHAT,
  base_url,
  model,
}))
const routes = [{ name: 'pool', members: ['quick', 'other'] }]
const fileWith = (roles: unknown) => JSON.stringify({ version: 2, providers, models, routes, roles })

async function open() {
  const desk = await openDesk({ [key_variables[0]]: keys?.[0] })
  const { verifier, roles } = desk.app
  return {
    ...desk,
    pass: (name: string, options = {}) => verifier.verify(workspace, { name }, options),
    holders: async () =>
      (await roles.list(workspace)).map(({ name, awaited }) => (awaited ? `${name} → ${awaited}` : name)),
    serving: async () => Object.values(await desk.models()).flatMap(({ name, enabled }) => (enabled ? name : [])),
  }
}

test('an imported role waits for its model to pass, and then outranks a default that merely passed first', async () => {
  const desk = await open()
  expect((await desk.importText(fileWith({ main: 'big', fast: 'pool' }))).roles).toEqual([
    { role: 'main', name: 'big', is_awaited: true },
    { role: 'fast', name: 'pool', is_awaited: true },
  ])
  expect([await desk.holders(), await desk.serving()]).toEqual([['null → big', 'null → pool', null], []])
  expect(await desk.importFile()).toMatchObject({ roles: [], notes: [] })

  server.respond(() => ({ status: 401, chunks: ['{}'] }))
  await desk.pass('big')
  expect(await desk.serving()).toEqual([])
  server.clear()
  await desk.pass('other', { activate: true })
  expect(await desk.holders()).toEqual(['other → big', 'pool', null])
  expect(await desk.pass('big')).toMatchObject({ made_default: true })
  expect([await desk.holders(), await desk.serving()]).toEqual([
    ['big', 'pool', null],
    ['big', 'other'],
  ])

  await desk.app.models.disable(workspace, { name: 'big' })
  await desk.pass('big')
  expect(await desk.serving()).toEqual(['other'])
})

test('what the user chooses meanwhile stands, and no later import displaces it', async () => {
  const desk = await open()
  await desk.importText(fileWith({ main: 'big', fast: 'quick' }))
  await desk.pass('other', { activate: true })
  for (const role of ['main', 'fast'] as const) await desk.app.roles.set(workspace, role, 'other')
  const { roles, notes } = await desk.importFile()
  expect([roles, reasons(notes)]).toEqual([[], ['big: role_kept', 'quick: role_kept']])
  for (const name of ['big', 'quick']) await desk.pass(name)
  expect([await desk.holders(), await desk.serving()]).toEqual([['other', 'other', null], ['other']])
})

test('a role that cannot be given is reported', async () => {
  const desk = await open()
  const { notes } = await desk.importText(fileWith({ main: 'nobody', fast: 7, search: 'big' }))
  expect(reasons(notes)).toEqual(['nobody: role_left_out', '?: role_left_out', 'big: cannot_search'])
  await expect(desk.importText(fileWith(['big']))).rejects.toMatchObject({ details: { field: 'roles' } })
})

test('an export keeps a default route that is still waiting for its test', async () => {
  const desk = await open()
  await desk.importText(fileWith({ main: 'pool' }))
  expect(await desk.holders()).toEqual(['null → pool', null, null])
  expect(JSON.parse((await desk.exportText('modelbay')).text).routes).toMatchObject([
    { name: 'pool', is_default: true },
  ])
})

test.each(['modelbay', 'litellm'] as const)('roles travel in a %s export', async (format) => {
  const desk = await open()
  await desk.importText(fileWith({}))
  for (const name of ['big', 'quick']) await desk.pass(name, { activate: true, enable: true })
  await desk.app.roles.set(workspace, 'fast', 'pool')
  const { text } = await desk.exportText(format)
  const elsewhere = await open()
  await elsewhere.importText(text)
  expect(await elsewhere.holders()).toEqual(['null → big', 'null → pool', null])

  await desk.app.roles.set(workspace, 'fast', null)
  expect((await desk.importFile()).roles).toEqual([{ role: 'fast', name: 'pool', is_awaited: false }])
  expect(await desk.holders()).toEqual(['big', 'pool', null])
})
