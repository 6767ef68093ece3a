import { expect, test } from 'vitest'
import { NEW_MODEL, refusalOf } from '#e2e/support/scratch-store.ts'
import { readCredentialPatch } from './credential-input.ts'
import { mergeOptions, readFields } from './fields.ts'

const read = (input: object) => ({ ...readFields({ ...NEW_MODEL, ...input }), ...readCredentialPatch(input) })

test.each<[string, unknown, string]>([
  ['name', '  ', 'field_required'],
  ['name', null, 'field_wrong_type'],
  ['name', 'Default', 'name_reserved'],
  ['name', 'x'.repeat(101), 'field_too_long'],
  ['name', 'red\u001B[31m', 'field_unprintable'],
  ['name', 'a\u202Eb', 'field_unprintable'],
  ['model', undefined, 'field_required'],
  ['model', 'half \uD800', 'field_unprintable'],
  ['kind', 'image', 'kind_unknown'],
  ['base_url', 'models.example/v1', 'url_scheme'],
  ['base_url', 'https:models.example', 'url_scheme'],
  ['base_url', 'file:///models', 'url_scheme'],
  ['base_url', 'https://me:pw@models.example', 'url_userinfo'],
  ['base_url', 'https://models.example/v1#', 'url_fragment'],
  ['base_url', 'https://models.example:99999', 'url_malformed'],
  ['base_url', 'https://models.example\\v1', 'url_malformed'],
  ['base_url', 'https://models.example/v 1', 'url_malformed'],
  ['base_url', 'http://169.254.1.2', 'url_link_local'],
  ['base_url', 'http://0xa9fe0102', 'url_link_local'],
  ['base_url', 'http://[::ffff:169.254.1.2]', 'url_link_local'],
  ['base_url', 'http://[fe80::1]', 'url_link_local'],
  ['base_url', 'https://models.example?Api-Key=abc', 'url_holds_key'],
  ['base_url', 'https://models.example?a=1&%6Bey=abc', 'url_holds_key'],
  ['base_url', `https://models.example?k=sk-${'a'.repeat(20)}`, 'url_holds_key'],
  ['temperature', -0.1, 'temperature_range'],
  ['temperature', 2.1, 'temperature_range'],
  ['temperature', Number.NaN, 'temperature_range'],
  ['temperature', '1', 'temperature_range'],
  ['max_output_tokens', 0, 'token_limit_range'],
  ['max_output_tokens', 1.5, 'token_limit_range'],
  ['max_output_tokens', 1e21, 'token_limit_range'],
  ['keys', 'abc', 'field_wrong_type'],
  ['keys', ['two words'], 'secret_character'],
  ['keys', ['1', '2', '3', '4', '5', '6', '7', '8', '9'], 'too_many_keys'],
  ['no_key', 'yes', 'field_wrong_type'],
  ['headers', { 'x y': 'a' }, 'header_name_invalid'],
  ['headers', { Host: 'a' }, 'header_reserved'],
  ['headers', { 'Content-Length': '1' }, 'header_reserved'],
  ['headers', { 'x-a': 'a\r\nx-b: b' }, 'secret_character'],
  ['headers', { 'x-a': 'a', 'X-A': 'b' }, 'header_repeated'],
])('%s of %j is refused as %s', async (field, value, reason) => {
  expect(await refusalOf(() => read({ [field]: value }))).toMatchObject({ code: 'MODEL_CONFIG_INVALID', field, reason })
})

test.each([
  [{ api_protocol: 'openai_compatible' }, 'MODEL_PROTOCOL_UNSUPPORTED', 'api_protocol'],
  [{ api_protocol: 'anthropic_messages', temperature: 1.5 }, 'MODEL_CONFIG_INVALID', 'temperature'],
  [{ api_protocol: 'anthropic_messages', kind: 'embedding' }, 'MODEL_FEATURE_UNSUPPORTED', 'kind'],
  [{ no_key: true, keys: ['abc'] }, 'MODEL_CONFIG_INVALID', 'keys'],
  [{ protocol_options: { colour: 'red' } }, 'MODEL_PROTOCOL_OPTIONS_INVALID', 'protocol_options.colour'],
  [{ protocol_options: [] }, 'MODEL_PROTOCOL_OPTIONS_INVALID', 'protocol_options'],
  [{ protocol_options: { extra_body: { n: Infinity } } }, 'MODEL_PROTOCOL_OPTIONS_INVALID', 'protocol_options'],
  [
    { protocol_options: { extra_body: { a: JSON.parse('['.repeat(40) + ']'.repeat(40)) } } },
    'MODEL_PROTOCOL_OPTIONS_INVALID',
    'protocol_options',
  ],
])('%j is refused as %s', async (input, code, field) => {
  expect(await refusalOf(() => read(input))).toMatchObject({ code, field })
})

test.each(['HTTPS://Models.Example:443/V1/', 'http://[::1]:8080', 'https://models.example/a@b?api-version=2024-10-21'])(
  '%s is trimmed and otherwise kept as typed',
  (base_url) => expect(read({ base_url: ` ${base_url}\n` }).base_url).toBe(base_url),
)

test('pasted keys are cleaned, and a character that cannot be is refused by position alone', async () => {
  expect(read({ keys: ['\uFEFF ab\u200Bc\r\n', '', 'abc', 'd'] }).keys).toEqual(['abc', 'd'])
  const refusal = await refusalOf(() => read({ keys: ['zq7–rest'] }))
  expect(refusal?.params).toEqual({ position: 4 })
  expect(JSON.stringify(refusal)).not.toContain('zq7')
})

test.each([
  'Bearer sk-a1==',
  'bearer  "sk-a1=="',
  'Authorization: Bearer sk-a1==',
  '  -H "Authorization: Bearer sk-a1==" \\',
  "--header 'x-api-key: sk-a1=='",
  'x-goog-api-key:sk-a1==',
  '"Authorization": "Bearer sk-a1==",',
  'api_key="sk-a1==",',
  "apiKey: 'sk-a1=='",
  'OPENAI_API_KEY=sk-a1==',
  'export ANTHROPIC_AUTH_TOKEN="sk-a1=="',
  '$env:GEMINI_API_KEY = "sk-a1==";',
  '“sk-a1==”',
  '`sk-a1==`',
])('the key is taken out of %s, wherever a key is given', (pasted) => {
  expect(read({ keys: [pasted, 'sk-a1=='] }).keys).toEqual(['sk-a1=='])
  expect(read({ add_keys: [pasted] }).added).toEqual(['sk-a1=='])
  expect(read({ replace_key: { position: 1, key: pasted } }).replaced?.key).toBe('sk-a1==')
})

test.each(['BearerX9', 'team-key:secret', 'id.secret,', 'AB_KEY==', 'QUJDKEY=', 'a"b"', 'apikey-123'])(
  'a key such as %s is kept whole',
  (key) => expect(read({ keys: [key] }).keys).toEqual([key]),
)

test('a header keeps its Bearer, and a bad character is counted in what was pasted', async () => {
  expect(read({ headers: { 'x-auth': 'Bearer abc' } }).headers.get('x-auth')).toBe('Bearer abc')
  expect((await refusalOf(() => read({ keys: ['Bearer zq7–rest'] })))?.params).toEqual({ position: 11 })
})

test('an option whose digits could not be kept is refused, unless it is already stored', () => {
  const options = { extra_body: { ids: [2 ** 60] } }
  expect(() => mergeOptions({}, options)).toThrow(
    expect.objectContaining({ details: expect.objectContaining({ reason: 'integer_too_long' }) }),
  )
  expect(mergeOptions(options, { ...options, top_p: 1 })).toEqual({ ...options, top_p: 1 })
})
