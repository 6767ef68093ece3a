import { expect, test } from 'vitest'
import { recoveriesOf } from './recoveries.ts'

const OK = { model_id: 'a', error_code: null, key_position: null, mends: null, adjusted: null }
const FAILED = { ...OK, error_code: 'MODEL_UPSTREAM_ERROR' }
const MENDED = { mends: 'omit', adjusted: 'stop' }

test.each([
  ['a lone failure', [FAILED], []],
  ['JSON that was asked for again', [OK, OK], []],
  ['retries, told once', [FAILED, FAILED, OK], ['retry']],
  ['retries and then another member', [FAILED, FAILED, { ...OK, model_id: 'b' }], ['failover']],
  ['two dead keys', [1, 2, 3].map((key_position) => ({ ...FAILED, key_position })), ['otherKey', 'otherKey']],
  [
    'a mend that went with the next key',
    [
      { ...FAILED, key_position: 1 },
      { ...OK, ...MENDED, key_position: 2 },
    ],
    ['mend'],
  ],
  [
    'a second mend of one kind',
    [
      { ...FAILED, ...MENDED },
      { ...OK, ...MENDED, adjusted: 'stop,seed' },
    ],
    ['mend'],
  ],
  [
    'a retry of a mended request',
    [
      { ...FAILED, ...MENDED },
      { ...OK, ...MENDED },
    ],
    ['retry'],
  ],
])('%s', (_, requests, responses) => {
  expect(recoveriesOf(requests).map(({ response }) => response)).toEqual(responses)
})
