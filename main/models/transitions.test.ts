import { expect, test } from 'vitest'
import { NEW_MODEL, refusalOf } from '#e2e/support/scratch-store.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import { attemptPassed } from './attempt-transitions.ts'
import { WAITING_FOR_KEY } from './credentials.ts'
import { readFields } from './fields.ts'
import { created, disabled, edited, enabled, madeDefault } from './transitions.ts'
import { obstacleToCalls } from './trust.ts'

const NOW = '2030-01-01T00:00:00.000Z'
const UNTESTED = 'MODEL_CONFIG_VERIFICATION_REQUIRED'
const DISABLED = 'MODEL_CONFIG_DISABLED'
const UNSUPPORTED = 'MODEL_PROTOCOL_UNSUPPORTED'

const fresh = created({ id: '1', tenant_id: 'default' }, readFields(NEW_MODEL), WAITING_FOR_KEY, NOW)
const verified = attemptPassed(fresh, NOW)
const serving = { ...verified, enabled: true, is_default: true }
const legacy: ModelConfig = { ...fresh, trust_status: 'legacy_trusted', enabled: true }

async function outcome(transition: typeof enabled, model: ModelConfig) {
  const refusal = await refusalOf(() => transition(model, NOW))
  return refusal?.code ?? (transition(model, NOW) === model ? 'same' : 'changes')
}

// The columns are: enabling it, making it the default, calling it.
test.each<[string, ModelConfig, string, string, string | undefined]>([
  ['new', fresh, UNTESTED, UNTESTED, UNTESTED],
  ['verified', verified, 'changes', DISABLED, DISABLED],
  ['enabled', { ...verified, enabled: true }, 'same', 'changes', undefined],
  ['default', serving, 'same', 'same', undefined],
  ['embedding', { ...verified, enabled: true, kind: 'embedding' }, 'same', 'MODEL_FEATURE_UNSUPPORTED', undefined],
  ['altered outside Modelbay', { ...serving, model: 'other' }, UNTESTED, UNTESTED, UNTESTED],
  ['of an unknown protocol', { ...serving, api_protocol: 'future' }, UNSUPPORTED, UNSUPPORTED, UNSUPPORTED],
  ['imported', legacy, 'same', UNTESTED, undefined],
  ['imported as default', { ...legacy, is_default: true }, 'same', 'same', undefined],
  ['imported and disabled', { ...legacy, enabled: false }, UNTESTED, UNTESTED, DISABLED],
  ['imported on another protocol', { ...legacy, api_protocol: 'openai_responses' }, UNTESTED, UNTESTED, UNTESTED],
])('a model that is %s', async (_, model, ...expected) => {
  expect([await outcome(enabled, model), await outcome(madeDefault, model), obstacleToCalls(model)]).toEqual(expected)
})

test.each([
  { api_protocol: 'openai_responses' },
  { base_url: 'https://models.example/v2' },
  { model: 'other', name: 'renamed' },
  { protocol_options: { top_p: 0.5 } },
])('editing %j ends trust and service', (input) => {
  for (const model of [serving, legacy]) {
    const fields = readFields(input, model)
    expect(edited(model, fields, undefined, NOW)).toEqual({
      ...fresh,
      ...fields,
      config_revision: 2,
      security_revision: 2,
    })
  }
})

test('new credentials also raise the key revision', () => {
  const credentials = { ...WAITING_FOR_KEY, key_status: 'none' } as const
  expect(edited(serving, readFields({}, serving), credentials, NOW)).toEqual({
    ...fresh,
    ...credentials,
    config_revision: 2,
    security_revision: 2,
    key_revision: 2,
  })
})

test.each([{ name: 'b' }, { temperature: 0 }, { max_output_tokens: 9 }])(
  'editing %j keeps trust and service',
  (input) => {
    expect(edited(serving, readFields(input, serving), undefined, NOW)).toEqual({
      ...serving,
      ...input,
      config_revision: 2,
    })
  },
)

test.each([{}, NEW_MODEL, { temperature: null, protocol_options: { top_p: null } }])(
  'saving %j changes nothing',
  (input) => {
    expect(edited(serving, readFields(input, serving), undefined, NOW)).toBe(serving)
  },
)

test('disabling clears the default and keeps trust', () => {
  expect(disabled(serving, NOW)).toEqual(verified)
})
