import { expect, test } from 'vitest'
import type { ProtocolInfo } from '#shared/catalog.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ModelView } from '#shared/models.ts'
import { fieldAtFault } from './fault.ts'
import { suggestName } from './names.ts'
import { formSchema } from './schema.ts'
import { draftOf, type FormValues, valuesOf, withPatch } from './values.ts'

const first: ProtocolInfo = {
  id: 'first',
  label: 'First',
  example_base_url: 'https://example.com/v1',
  max_temperature: 2,
  kinds: ['chat'],
  options: [
    { key: 'seed', control: { type: 'number' } },
    { key: 'usage', control: { type: 'flag', default: true } },
    { key: 'label', control: { type: 'text' } },
    { key: 'extra', control: { type: 'json', example: '{}' } },
  ],
}
const protocols = [first, { ...first, id: 'second' }]
const stored = { seed: 0, usage: false, label: '42', extra: { stop: ['x'] } }
const saved = {
  name: 'm',
  kind: 'chat',
  api_protocol: 'first',
  base_url: 'https://example.com/v1',
  model: 'm-1',
  key_status: 'set',
  header_names: [],
  temperature: 0,
  max_output_tokens: null,
  options_by_protocol: { first: stored, second: { seed: 7 } },
} as unknown as ModelView

const form = (changes: Partial<FormValues> = {}) => ({ ...valuesOf(protocols, saved), ...changes })

test('an untouched form asks for what is stored, zero and false included', () => {
  const draft = draftOf(form(), protocols, saved)
  expect(draft).toMatchObject({ temperature: 0, max_output_tokens: null, keys: [''] })
  expect(draft.protocol_options).toEqual(stored)
})

test('only the chosen protocol’s options are sent, and a cleared one is unset', () => {
  expect(draftOf(form({ api_protocol: 'second' }), protocols, saved).protocol_options).toEqual({ seed: 7 })
  const cleared = form({ api_protocol: 'second', options: { second: { seed: ' ' } } })
  expect(draftOf(cleared, protocols, saved).protocol_options).toEqual({ seed: null })
})

test('an embedding model neither checks nor sends the tuning that its form hides', () => {
  const values = form({ kind: 'embedding', key: 'k', temperature: 'warm', options: { first: { extra: '{' } } })
  expect(formSchema(protocols).safeParse(values).error).toBeUndefined()
  const { kind, temperature, protocol_options } = draftOf(values, protocols)
  expect([kind, temperature, protocol_options]).toEqual(['embedding', undefined, {}])
})

test('choosing no key never sends one', () => {
  const draft = draftOf(form({ no_key: true, key: 'typed' }), protocols, saved)
  expect(draft.no_key).toBe(true)
  expect(draft).not.toHaveProperty('keys')
})

test('a suggestion changes only what it names, and null unsets', () => {
  const patch = { temperature: null, protocol_options: { seed: null, usage: true } }
  expect(draftOf(withPatch(form({ name: 'typed' }), patch, protocols), protocols, saved)).toMatchObject({
    name: 'typed',
    temperature: null,
    protocol_options: { ...stored, ...patch.protocol_options },
  })
})

test('full-width digits, as a Chinese keyboard types them, are numbers in every field', () => {
  const facts = { ...form().facts, context_window: '３２０００', input: '１．５', output: '２' }
  const values = form({ key: 'k', temperature: '０．７', facts, options: { first: { seed: '４２' } } })
  expect(formSchema(protocols).safeParse(values).error).toBeUndefined()
  expect(draftOf(values, protocols)).toMatchObject({
    temperature: 0.7,
    user_facts: { context_window: 32_000, price: { input: 1.5, output: 2 } },
    protocol_options: { seed: 42 },
  })
})

test('a power is refused, and not read as more digits', () => {
  const issues = formSchema(protocols).safeParse(form({ key: 'k', max_output_tokens: '10³' })).error?.issues
  expect(issues?.map(({ path }) => path)).toEqual([['max_output_tokens']])
})

test('text that is no value is refused on its own field', () => {
  const values = form({ temperature: 'warm', options: { first: { seed: '1e999', extra: '{' } } })
  const issues = formSchema(protocols).safeParse(values).error?.issues
  expect(issues?.map(({ path, message }) => `${path.join('.')}: ${message}`)).toEqual([
    'key: key',
    'temperature: number',
    'options.first.seed: number',
    'options.first.extra: json',
  ])
})

test.each([
  ['vendor/small-1', [], 'small-1'],
  ['small', ['small', 'small-2'], 'small-3'],
  ['default', [], 'default-2'],
  ['', [], ''],
])('the model id %j among %j suggests the name %j', (id, taken, name) => {
  expect(suggestName(id, taken)).toBe(name)
})

test.each([
  ['MODEL_CONFIG_INVALID', 'name', 'name'],
  ['MODEL_CONFIG_INVALID', 'keys.0', 'key'],
  ['MODEL_PROTOCOL_OPTIONS_INVALID', 'protocol_options.extra.stop', 'options.first.extra'],
  ['MODEL_PROTOCOL_OPTIONS_INVALID', 'protocol_options.unheard_of', undefined],
  ['MODEL_ENDPOINT_NOT_FOUND', 'model', 'model'],
  ['MODEL_AUTHENTICATION_FAILED', null, 'key'],
  ['MODEL_RATE_LIMITED', null, undefined],
] as const)('%s about %s points at %s', (code, field, expected) => {
  expect(fieldAtFault(new ModelbayError(code, { field }).toJSON(), first)).toBe(expected)
})

test('further keys join the stored ones, unless the first field replaces them', () => {
  const more_keys = [{ value: 'b' }]
  const added = draftOf(form({ more_keys }), protocols, saved)
  expect([added.keys, added.add_keys]).toEqual([undefined, ['b']])
  const replaced = draftOf(form({ key: 'a', more_keys }), protocols, saved)
  expect([replaced.keys, replaced.add_keys]).toEqual([['a', 'b'], undefined])
})
