// How each provider tells a balance, from its own documentation. None has been called live.
import { object, objects, string } from '#main/protocols/reading/loose.ts'
import type { Provider } from '#main/store/schema.ts'
import type { Balance } from '#shared/balances.ts'
import { isDemo } from '#shared/demo.ts'
import type { JsonObject } from '#shared/json.ts'
import { presetOf } from './model-defaults.ts'

export interface BalanceApi {
  /** On the provider's own origin. */
  paths: string[]
  /** `documents` are in the order of the paths. One that could not be fetched is empty. */
  read(documents: JsonObject[], hostname: string): Balance[]
}

/** What new-api gives as the limit of a key that has none. */
const NO_LIMIT = 100_000_000

/** Amounts come as numbers or as decimal text. Anything else is NaN. */
const amount = (value: unknown): number => (typeof value === 'number' ? value : Number(string(value).trim() || NaN))

function balance(of: Balance['of'], remaining: number, currency: string | null): Balance[] {
  return Number.isFinite(remaining) ? [{ of, remaining: Math.round(remaining * 1e6) / 1e6, currency }] : []
}

/** These vendors run one service in China and one abroad, and name the currency in neither's reply. */
const currencyAt = (hostname: string): string => (hostname.endsWith('.cn') ? 'CNY' : 'USD')

/** By preset. */
export const BALANCE_APIS: Partial<Record<string, BalanceApi>> = {
  openrouter: {
    // The first may need a management key.
    paths: ['/api/v1/credits', '/api/v1/key'],
    read([credits, key]) {
      const { total_credits, total_usage } = object(credits?.data)
      const { limit_remaining } = object(key?.data)
      const account = balance('account', amount(total_credits) - amount(total_usage), 'USD')
      if (limit_remaining !== null) return [...account, ...balance('key', amount(limit_remaining), 'USD')]
      return account.length > 0 ? account : [{ of: 'key', remaining: null, currency: 'USD' }]
    },
  },
  deepseek: {
    paths: ['/user/balance'],
    read: ([document]) =>
      objects(document?.balance_infos).flatMap(({ total_balance, currency }) =>
        /^[A-Z]{3}$/.test(string(currency)) ? balance('account', amount(total_balance), string(currency)) : [],
      ),
  },
  moonshot: {
    paths: ['/v1/users/me/balance'],
    read: ([document], hostname) =>
      balance('account', amount(object(document?.data).available_balance), currencyAt(hostname)),
  },
  siliconflow: {
    paths: ['/v1/user/info'],
    read: ([document], hostname) =>
      balance('account', amount(object(document?.data).totalBalance), currencyAt(hostname)),
  },
}

/** For a provider without a preset. Despite the fields' names, amounts are in whatever unit the relay's site shows. */
const NEW_API: BalanceApi = {
  paths: ['/v1/dashboard/billing/subscription', '/v1/dashboard/billing/usage'],
  read([subscription, usage]) {
    const limit = amount(subscription?.hard_limit_usd)
    if (limit === NO_LIMIT) return [{ of: 'key', remaining: null, currency: null }]
    return balance('key', limit - amount(usage?.total_usage) / 100, null)
  },
}

export function balanceApiOf(provider: Provider): BalanceApi | undefined {
  if (provider.key_status !== 'set' || Object.values(provider.base_urls).some(isDemo)) return undefined
  const preset = presetOf(provider)
  return preset ? BALANCE_APIS[preset.id] : NEW_API
}
