import { afterAll, beforeEach, expect, test } from 'vitest'
import { openTestApp } from '#e2e/support/index.ts'
import { startJsonServer } from '#e2e/support/json-server.ts'
import { BALANCE_APIS } from './balance-apis.ts'

let answer
const server = await startJsonServer((request) => answer(request))
const core = await openTestApp()
const { app } = core
afterAll(() => core.close().then(server[Symbol.dispose]))
beforeEach(() => void server.requests.splice(0))

const KEYS = ['balance-test-key-0123456789-aaaa', 'balance-test-key-0123456789-bbbb']
let added = 0

async function provider(preset?: string, fields = {}) {
  const base_urls = { anthropic_messages: `${server.origin}/anthropic` }
  return app.providers.create('default', { name: `p${++added}`, preset, base_urls, keys: [KEYS[0]], ...fields })
}

/** Answers each path with its document or status. */
async function balancesFrom(preset, answers) {
  const { id } = await provider(preset)
  answer = ({ url }) => answers[url] ?? 404
  const [{ balances, error }] = await app.balances.read('default', { id })
  return error ? error.code : balances.map(({ of, remaining, currency }) => `${of} ${remaining} ${currency}`)
}

const credits = { data: { total_credits: 20.3, total_usage: 0.1 } }
const relay = (hard_limit_usd, total_usage) => ({
  '/v1/dashboard/billing/subscription': { hard_limit_usd },
  '/v1/dashboard/billing/usage': total_usage === undefined ? 500 : { total_usage },
})

test.each([
  [
    'openrouter',
    { '/api/v1/credits': credits, '/api/v1/key': { data: { limit_remaining: null } } },
    ['account 20.2 USD'],
  ],
  ['openrouter', { '/api/v1/credits': 403, '/api/v1/key': { data: { limit_remaining: 4 } } }, ['key 4 USD']],
  ['openrouter', { '/api/v1/credits': 403, '/api/v1/key': { data: { limit_remaining: null } } }, ['key null USD']],
  ['openrouter', { '/api/v1/credits': 401, '/api/v1/key': 401 }, 'MODEL_AUTHENTICATION_FAILED'],
  [
    'deepseek',
    {
      '/user/balance': {
        balance_infos: [
          { currency: 'CNY', total_balance: '-0.50' },
          { currency: '<b>', total_balance: '1' },
        ],
      },
    },
    ['account -0.5 CNY'],
  ],
  ['moonshot', { '/v1/users/me/balance': { data: { available_balance: 0 } } }, ['account 0 USD']],
  ['siliconflow', { '/v1/user/info': { data: { balance: '1', totalBalance: '88.88' } } }, ['account 88.88 USD']],
  ['siliconflow', { '/v1/user/info': { data: { totalBalance: '' } } }, 'PROVIDER_HAS_NO_BALANCE'],
  [undefined, relay(100, 1250), ['key 87.5 null']],
  [undefined, relay(100_000_000, 1250), ['key null null']],
  [undefined, relay(100, undefined), 'MODEL_UPSTREAM_ERROR'],
  [undefined, {}, 'PROVIDER_HAS_NO_BALANCE'],
])('%s: %j', async (preset, answers, expected) => {
  expect(await balancesFrom(preset, answers)).toEqual(expected)
})

test('a service in China counts in yuan', () => {
  expect(BALANCE_APIS.moonshot.read([{ data: { available_balance: 5 } }], 'api.moonshot.cn')).toMatchObject([
    { currency: 'CNY' },
  ])
})

test('each key is asked as a Bearer token, and one that is refused does not hide the others', async () => {
  const { id } = await provider('moonshot', { keys: KEYS })
  answer = ({ headers }) => (headers.authorization === `Bearer ${KEYS[1]}` ? { data: { available_balance: 7 } } : 401)
  expect(await app.balances.read('default', { id })).toMatchObject([
    { position: 1, hint: 'aaaa', balances: [], error: { code: 'MODEL_AUTHENTICATION_FAILED' } },
    { position: 2, hint: 'bbbb', balances: [{ remaining: 7 }], error: null },
  ])
})

test('nothing is sent to a provider that documents no balance, or has no key', async () => {
  for (const { id, has_balance } of [
    await provider('anthropic'),
    await provider(undefined, { keys: undefined, no_key: true }),
  ]) {
    expect(has_balance).toBe(false)
    await expect(app.balances.read('default', { id })).rejects.toMatchObject({ code: 'PROVIDER_HAS_NO_BALANCE' })
  }
  expect(server.requests).toEqual([])
})
