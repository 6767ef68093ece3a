import { readdir, readFile, symlink, writeFile } from 'node:fs/promises'
import { join } from 'node:path'
import * as fc from 'fast-check'
import { expect, test } from 'vitest'
import { parse } from 'yaml'
import { PRESETS } from '#main/models/presets.ts'
import { STORE_FILE } from '#main/store/store.ts'
import { EXPORT_FORMATS } from '#shared/transfer.ts'
import { fixture, openDesk, reasons, workspace } from './testing/desk.ts'

const CHAT = { api_protocol: 'openai_chat_completions', base_url: 'https://relay.example/v1', model: 'm' }
const endpoints = PRESETS.flatMap((preset) => preset.endpoints)

const aModel = fc
  .record({
    endpoint: fc.constantFrom(...endpoints),
    tail: fc.constantFrom('', '/', '/v1beta', '/v1/messages', '?region=eu'),
    model: fc.constantFrom('m', 'org/m:free', 'responses/m', 'openai/m', 'not-an-embedder', '1e3'),
    options: fc.constantFrom(
      {},
      { top_p: 0.5, reasoning_effort: 'low' },
      { extra_body: { min_p: 1e-7, on: 'no' } },
      { extra_body: {}, stream_only: true },
    ),
    temperature: fc.constantFrom(null, 0, 0.7),
    max_output_tokens: fc.constantFrom(null, 512),
    key_order: fc.constantFrom('in_turn', 'random'),
  })
  .map(({ endpoint: { api_protocol, base_url, protocol_options }, tail, options, ...rest }) => ({
    ...rest,
    api_protocol,
    base_url: base_url.replace('<resource>', 'north') + tail,
    protocol_options: { ...protocol_options, ...options },
  }))

test.each(EXPORT_FORMATS)('a %s export imports as the same models and routes', async (format) => {
  const [from, to] = [await openDesk(), await openDesk()]
  const models = [
    ...(await fc.sample(aModel, { seed: 6, numRuns: 300 })).map((model, index) => ({ ...model, name: `m${index}` })),
    { ...CHAT, name: 'no', kind: 'embedding', api_protocol: 'openai_responses' },
    { ...CHAT, name: 'yes', kind: 'embedding', no_key: true },
    {
      ...CHAT,
      name: '2026-01-01',
      protocol_options: { thinking: { type: 'disabled' }, seed: 1, organization: 'org-1' },
    },
    { ...CHAT, name: 'a: #b', api_protocol: 'gemini_generate_content', protocol_options: { api_version: 'v2' } },
  ]
  const routes = [
    { name: 'many', members: ['m9', 'm1', 'm5'] },
    { name: 'one', members: ['m1'] },
  ]
  const document = {
    version: 2,
    models,
    routes: routes.map((route) => ({ ...route, is_default: route.name === 'one' })),
  }
  expect((await from.importText(JSON.stringify(document))).skipped).toEqual([])

  const report = await to.importText((await from.exportText(format)).text)
  // Whatever it holds, the next export knows it for an earlier one.
  await from.app.transfer.exportFile({ workspace, path: from.path, format })
  expect(report).toMatchObject({ format, routes, default_route: 'one', skipped: [] })
  expect(await to.models()).toMatchObject(Object.fromEntries(models.map(({ name }) => [name, {}])))
  const [copy, original] = [await to.exportText('modelbay'), await from.exportText('modelbay')]
  expect(JSON.parse(copy.text)).toEqual(JSON.parse(original.text))
})

test('a LiteLLM export uses its own fields, and one variable for each host and key', async () => {
  const desk = await openDesk()
  await desk.importText(await fixture('modelbay.json'))
  await desk.app.models.create(workspace, {
    ...CHAT,
    name: 'x',
    keys: ['another-key-2222'],
    headers: { 'x-team': 'blue' },
  })
  const { model_list, router_settings } = parse((await desk.exportText('litellm')).text, { version: '1.1' })
  expect(router_settings).toEqual({ enable_pre_call_checks: true })
  expect(model_list).toMatchObject([
    {
      model_name: 'relay',
      litellm_params: { model: 'openai/org/large', api_key: 'os.environ/MODELBAY_RELAY_EXAMPLE_API_KEY', seed: 7 },
    },
    {
      litellm_params: {
        api_key: 'os.environ/MODELBAY_RELAY_EXAMPLE_API_KEY_2',
        extra_headers: { 'x-team': 'os.environ/MODELBAY_X_X_TEAM_HEADER' },
      },
    },
    { model_name: '写作', litellm_params: { model: 'anthropic/small', api_key: 'none', max_tokens: 2048 } },
    { model_name: 'main', litellm_params: { model: 'openai/org/large', order: 1 } },
    { model_name: 'main', litellm_params: { model: 'anthropic/small', order: 2 } },
  ])
})

test('a Responses model is exported without a mode, which would turn LiteLLM away from that protocol', async () => {
  const desk = await openDesk()
  await desk.app.models.create(workspace, { ...CHAT, name: 'a', api_protocol: 'openai_responses', no_key: true })
  const [entry] = parse((await desk.exportText('litellm')).text).model_list
  expect([entry.litellm_params.model, entry.model_info.mode]).toEqual(['openai/responses/m', undefined])
})

test.each(EXPORT_FORMATS)('a %s export holds no key, wherever it was put', async (format) => {
  const desk = await openDesk()
  const keys = ['hidden-own-key']
  const extra_body = {
    eos_token: '</s>',
    api_key: 'hidden-named',
    deep: [{ note: 'sk-hidden0123456789abcdef', user: 'as hidden-own-key', team: 'hidden-header' }],
    hook: 'https://hook.example/?token=hidden',
  }
  const base_url = 'https://relay.example/v1?code=hidden-own-key&region=eu'
  const headers = { 'x-auth': 'hidden-header' }
  await desk.app.models.create(workspace, {
    ...CHAT,
    name: 'a',
    base_url,
    keys,
    headers,
    protocol_options: { extra_body },
  })
  await desk.app.models.create(workspace, {
    ...CHAT,
    name: 'b',
    base_url: 'https://relay.example/hidden-own-key',
    keys,
  })
  const { text, report } = await desk.exportText(format)
  expect(text + JSON.stringify(report)).not.toContain('hidden')
  expect(text).toContain('/v1?region=eu')
  expect(text).toContain('eos_token')
  expect(reasons(report.skipped)).toEqual(['b: secret_essential'])
})

test('an export replaces a file, but nothing in the data folder, even through a link', async () => {
  const { app, home, folder, path, exportText } = await openDesk()
  await writeFile(path, 'old')
  expect(JSON.parse((await exportText('modelbay')).text)).toMatchObject({ models: [] })
  expect(await readdir(folder)).toEqual(['file'])

  await symlink(home, join(folder, 'link'), 'junction')
  for (const [target, reason] of [
    [join(home, STORE_FILE), 'file_in_data_folder'],
    [join(folder, 'link', 'master.key'), 'file_in_data_folder'],
    [folder, 'file_not_regular'],
    [join(folder, 'missing', 'file'), 'file_unwritable'],
  ] as const) {
    await expect(app.transfer.exportFile({ workspace, path: target, format: 'modelbay' })).rejects.toMatchObject({
      details: { reason },
    })
  }
})

test('an export that is too large to import again says so', async () => {
  const desk = await openDesk()
  const protocol_options = { extra_body: { notes: 'x'.repeat(60_000) } }
  const model = { name: 'm', api_protocol: 'openai_chat_completions', base_url: 'https://relay.example', model: 'm' }
  await desk.app.models.create(workspace, { ...model, protocol_options, no_key: true })
  expect((await desk.exportText('modelbay')).report.notes).toEqual([])

  const ids = Array.from({ length: 180 }, (_, nth) => `m${nth}`)
  await desk.app.fleet.addMany(workspace, { name: 'm' }, ids)
  expect(reasons((await desk.exportText('modelbay')).report.notes)).toEqual(['file: too_large_to_import'])
})

test.each(EXPORT_FORMATS)(
  'a %s export replaces only an empty file or an unedited export of its kind',
  async (format) => {
    const desk = await openDesk()
    const { app, path } = desk
    await desk.importText(await fixture('modelbay.json'))
    const { text } = await desk.exportText(format)
    const exportOver = (content: string) =>
      writeFile(path, content).then(() => app.transfer.exportFile({ workspace, path, format }))
    const edits =
      format === 'litellm'
        ? [
            `${text}# ours\n`,
            `${text}general_settings:\n  master_key: mine\n`,
            text.replace('api_key: none', 'api_key: mine'),
            'model_list:\n  - model_name: a\n    litellm_params:\n      model: openai/m\n      api_key: none\n',
          ]
        : [`${text}// ours\n`, text.replace('"no_key": true', '"api_key": "mine"'), '{\n  "models": []\n}\n']
    const otherKind = (await desk.exportText(format === 'litellm' ? 'modelbay' : 'litellm')).text

    for (const own of ['notes', await fixture('litellm.yaml'), otherKind, ...edits]) {
      await expect(exportOver(own)).rejects.toMatchObject({ details: { reason: 'file_not_an_export' } })
      expect(await readFile(path, 'utf8')).toBe(own)
    }
    for (const earlier of ['', text, text.replaceAll('\n', '\r\n')]) {
      await exportOver(earlier)
      expect(await readFile(path, 'utf8')).toBe(text)
    }
  },
)
