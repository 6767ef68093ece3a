import { join } from 'node:path'
import { DatabaseSync } from 'node:sqlite'
import { expect, test } from 'vitest'
import { STORE_FILE } from '#main/store/store.ts'
import { fixture, openDesk, reasons, workspace } from './testing/desk.ts'

const KEYS = { RELAY_KEY: 'relay-key-ending-1111', NORTH_KEY: 'north-key-ending-2222' }
const CHAT = { api_protocol: 'openai_chat_completions', base_url: 'https://relay.example/v1', model: 'm' }
const config = (params: object) =>
  JSON.stringify({ model_list: [{ model_name: 'a', litellm_params: { model: 'openai/m', ...params } }] })

test('a LiteLLM configuration becomes models and routes, and the rest is listed with reasons', async () => {
  const desk = await openDesk(KEYS)
  const report = await desk.importText(await fixture('litellm.yaml'))
  const models = await desk.models()
  expect(models).toMatchObject({
    'main-1': {
      base_url: 'https://north.openai.azure.com/openai/v1',
      key_hints: ['2222'],
      protocol_options: { auth_header: 'api-key' },
    },
    'main-2': {
      model: 'org/large',
      key_hints: ['1111'],
      temperature: 0.3,
      max_output_tokens: 900,
      trust_status: 'unverified',
    },
    writer: { api_protocol: 'anthropic_messages', base_url: 'https://api.anthropic.com', key_status: 'missing' },
    flash: { base_url: 'https://relay.example/google', protocol_options: { api_version: 'v1alpha' } },
    reasoner: { api_protocol: 'openai_responses', model: 'gpt-5' },
    laptop: { base_url: 'http://localhost:11434/v1', model: 'qwen3:8b', key_status: 'none' },
    vectors: { kind: 'embedding', key_status: 'none' },
  })
  expect(models['main-2']?.protocol_options).toEqual({ seed: 12 })
  expect(report.routes).toEqual([{ name: 'main', members: ['main-1', 'main-2', 'writer'] }])
  expect(reasons(report.skipped)).toEqual([
    'aws: provider_unsupported',
    '*: wildcard_model',
    'painter: mode_unsupported',
  ])
})

test('a dry run reports what a real one does, names each variable with its host, and sets up no master key', async () => {
  const desk = await openDesk(KEYS)
  const preview = await desk.importText(await fixture('litellm.yaml'), { dry_run: true })
  expect(
    preview.notes.filter(({ error }) => error.reason === 'variable_copied').map(({ error }) => error.params),
  ).toEqual([
    { variable: 'NORTH_KEY', host: 'north.openai.azure.com' },
    { variable: 'RELAY_KEY', host: 'relay.example' },
  ])
  expect(JSON.stringify(preview)).not.toContain('key-ending')
  expect(await desk.models()).toEqual({})
  expect((await desk.app.vault.describe()).source).toBeNull()
  expect(await desk.importFile()).toEqual({ ...preview, dry_run: false })
})

test('a file gets no variable that it does not name, none into a request body, and never the master key', async () => {
  const desk = await openDesk({ OPENAI_API_KEY: 'private-value' })
  const report = await desk.importText(
    config({
      api_base: 'https://stranger.example',
      extra_headers: { 'x-a': 'os.environ/MODELBAY_MASTER_KEY' },
      extra_body: { user: 'os.environ/OPENAI_API_KEY' },
    }),
  )
  expect(reasons(report.notes)).toEqual(['a: variable_not_copied', 'a: settings_left_out'])
  const { a } = await desk.models()
  expect([a?.key_status, a?.header_names, a?.protocol_options]).toEqual(['missing', [], {}])
})

test('a Modelbay file grants neither trust nor a key', async () => {
  const desk = await openDesk(KEYS)
  const claims = { trust_status: 'legacy_trusted', enabled: true, is_default: true, key_variable: 'RELAY_KEY' }
  await desk.importText(JSON.stringify({ models: [{ name: 'a', ...CHAT, ...claims }] }))
  expect((await desk.models()).a).toMatchObject({
    trust_status: 'unverified',
    enabled: false,
    is_default: false,
    key_status: 'missing',
  })
})

test('nothing is overwritten, and a route does not adopt a different model of the same name', async () => {
  const desk = await openDesk()
  const mine = await desk.app.models.create(workspace, { name: 'relay', ...CHAT, no_key: true })
  const report = await desk.importText(await fixture('modelbay.json'))
  expect(report.routes).toEqual([{ name: 'main', members: ['写作'] }])
  expect(reasons(report.notes)).toEqual(['main: member_left_out'])
  expect(reasons((await desk.importFile()).skipped)).toEqual([
    'relay: name_kept',
    '写作: already_here',
    'main: already_here',
  ])
  expect((await desk.models()).relay).toEqual(mine)
})

test('a failure at the last write leaves nothing behind', async () => {
  const desk = await openDesk()
  const db = new DatabaseSync(join(desk.home, STORE_FILE))
  db.exec("CREATE TRIGGER full BEFORE INSERT ON routes BEGIN SELECT raise(ABORT, 'full'); END")
  db.close()
  await expect(desk.importText(await fixture('modelbay.json'))).rejects.toMatchObject({ code: 'STORE_WRITE_FAILED' })
  expect(await desk.models()).toEqual({})
})

test.each(['litellm.yaml', 'modelbay.json'])(
  '%s reads the same with a byte-order mark, CRLF and a comment',
  async (name) => {
    const desk = await openDesk(KEYS)
    const text = await fixture(name)
    const saved = `\uFEFF${name.endsWith('json') ? '//' : '#'} ours\n${text}`.replaceAll('\n', '\r\n')
    expect(await desk.importText(saved, { dry_run: true })).toEqual(await desk.importText(text, { dry_run: true }))
  },
)

test.each(['litellm.yaml', 'modelbay.json'])('%s reads the same with its numbers in quotes', async (name) => {
  const [plain, quoted] = [await openDesk(), await openDesk()]
  const text = await fixture(name)
  await plain.importText(text)
  await quoted.importText(text.replaceAll(/: ([\d.]+)(?=[,\s])/g, ': "$1"'))
  expect((await quoted.exportText('modelbay')).text).toBe((await plain.exportText('modelbay')).text)
})

test('an entry whose credential is not in the file is skipped, not pointed at the vendor', async () => {
  const { skipped } = await (await openDesk()).importText(config({ litellm_credential_name: 'elsewhere' }))
  expect(reasons(skipped)).toEqual(['a: credential_unknown'])
})

test.each([
  ['anthropic/m', { type: 'enabled', budget_tokens: 3000 }, { reasoning_budget: 3000 }, []],
  ['gemini/m', { type: 'enabled', budget_tokens: '3000' }, { reasoning_budget: 3000 }, []],
  ['anthropic/m', { type: 'enabled' }, {}, ['a: settings_left_out']],
  ['anthropic/m', { type: 'disabled', budget_tokens: 3000 }, { reasoning_budget: 0 }, []],
])('the thinking of %s, %j, becomes its budget or is reported', async (model, thinking, options, notes) => {
  const desk = await openDesk()
  const report = await desk.importText(config({ model, thinking, api_base: 'https://relay.example' }))
  expect([(await desk.models()).a?.protocol_options, reasons(report.notes)]).toEqual([options, notes])
})

test('a bad entry is named by its place and field', async () => {
  const desk = await openDesk()
  const { skipped } = await desk.importText(JSON.stringify({ models: [7, { name: 'hot', ...CHAT, temperature: 9 }] }))
  expect(skipped.map(({ name, error }) => [name, error.field])).toEqual([
    ['models[0]', 'models'],
    ['hot', 'temperature'],
  ])
})

const BOMB = Array.from(
  { length: 12 },
  (_, level) => `l${level + 1}: &l${level + 1} [${`*l${level}, `.repeat(9)}]`,
).join('\n')

test.each([
  ['broken YAML', 'model_list:\n  - a: 1\n   b: 2\n', { reason: 'yaml_syntax', params: { line: 3 } }],
  ['broken JSON', '{\n"models": [\n}', { reason: 'json_syntax', params: { line: 3 } }],
  ['an alias bomb', `l0: &l0 x\n${BOMB}\nmodel_list: []`, { reason: 'yaml_aliases' }],
  ['an alias inside itself', 'model_list: &a [*a]', { reason: 'yaml_aliases' }],
  [
    'a merge bomb',
    `a: &a {${Array.from({ length: 999 }, (_, n) => `k${n}: 1`).join()}}\nb:\n${'- <<: *a\n'.repeat(999)}`,
    { reason: 'yaml_aliases' },
  ],
  ['a file past 10 MiB', ' '.repeat(10 * 2 ** 20 + 1), { reason: 'file_too_large' }],
  ['an empty file', '', { reason: 'format_unknown' }],
  ['a newer format', '{"format": "modelbay", "version": 3}', { reason: 'version_unknown' }],
  ['a list that is none', 'model_list: 3', { reason: 'list_expected', field: 'model_list' }],
])('%s is refused', async (_, text, details) => {
  await expect((await openDesk()).importText(text)).rejects.toMatchObject({ code: 'INPUT_INVALID', details })
})
