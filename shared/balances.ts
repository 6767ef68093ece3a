import { oc, type } from '@orpc/contract'
import type { ErrorInfo } from './errors.ts'
import { byId } from './inputs.ts'

export interface Balance {
  /** `key` is what is left of a limit on the key itself. */
  of: 'account' | 'key'
  /** Null where there is no limit. */
  remaining: number | null
  /** The provider's own currency, which is never converted. Null for a relay, which does not name its unit. */
  currency: string | null
}

/** A pool's keys may belong to different accounts, so each is asked. */
export interface KeyBalance {
  position: number
  hint: string
  balances: Balance[]
  error: ErrorInfo | null
}

export const balancesContract = {
  read: oc.input(byId).output(type<KeyBalance[]>()),
}

export function formatBalance(remaining: number, currency: string | null, language = 'en'): string {
  const style: Intl.NumberFormatOptions = currency ? { style: 'currency', currency } : { minimumFractionDigits: 2 }
  return remaining.toLocaleString(language, { ...style, maximumFractionDigits: Math.abs(remaining) < 1 ? 4 : 2 })
}
