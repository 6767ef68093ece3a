import { expect, test } from 'vitest'
import labels from '#locales/en/options.json' with { type: 'json' }
import { checkOptions } from './options.ts'
import { PROTOCOLS, protocolOf } from '../table.ts'

const [CHAT, RESPONSES, MESSAGES, GEMINI] = PROTOCOLS.map(({ id }) => id)

function refusal(id, options) {
  try {
    return checkOptions(protocolOf(id), options)
  } catch (error) {
    return [error.code, error.details.field, error.details.reason]
  }
}

test.each([
  [CHAT, { colour: 'red' }, 'colour', 'unknown_option'],
  [CHAT, { constructor: 1 }, 'constructor', 'unknown_option'],
  [RESPONSES, { token_field: 'max_tokens' }, 'token_field', 'unknown_option'],
  [CHAT, { thinking: { type: 'enabled', budget: 1 } }, 'thinking', 'option_value'],
  [CHAT, { seed: 1.5 }, 'seed', 'option_value'],
  [CHAT, { organization: 'a\r\nx: y' }, 'organization', 'option_value'],
  [CHAT, { paths: { chat: '//elsewhere.example/x' } }, 'paths', 'option_value'],
  [GEMINI, { api_version: '../v1' }, 'api_version', 'option_value'],
  [CHAT, { extra_body: { seed: 1 } }, 'extra_body', 'controlled_field'],
  [RESPONSES, { extra_body: { store: true } }, 'extra_body', 'controlled_field'],
  [RESPONSES, { extra_body: { text: null } }, 'extra_body', 'controlled_field'],
  [MESSAGES, { extra_body: { system: 'x' } }, 'extra_body', 'controlled_field'],
  [GEMINI, { extra_body: { generation_config: { max_output_tokens: 1 } } }, 'extra_body', 'controlled_field'],
])('%s refuses %j', (id, options, key, reason) => {
  expect(refusal(id, options)).toEqual(['MODEL_PROTOCOL_OPTIONS_INVALID', `protocol_options.${key}`, reason])
})

test("extra_body may set a vendor's own field beside one that we control", () => {
  expect(refusal(GEMINI, { extra_body: { generationConfig: { topK: 3 } } })).toBeUndefined()
  expect(refusal(RESPONSES, { extra_body: { text: { verbosity: 'low' } } })).toBeUndefined()
})

test.each(PROTOCOLS)('every option of $id has a label, and accepts its own example', ({ id, options }) => {
  for (const [key, { control }] of Object.entries(options)) {
    expect(labels).toHaveProperty([key, 'label'])
    const example = control.type === 'json' ? JSON.parse(control.example) : control.example
    if (example !== undefined) expect(refusal(id, { [key]: example })).toBeUndefined()
  }
})
