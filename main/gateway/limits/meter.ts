import { ledgerName } from '#main/store/ledger/ledger.ts'
import { firstDayOf, localDay, nextReset } from '#main/store/ledger/periods.ts'
import type { RequestRecord } from '#shared/activity.ts'
import { ALERT_SHARE, type Budget, type Period } from '#shared/budgets.ts'
import { ModelbayError } from '#shared/errors.ts'
import { localMinute } from '#shared/local-time.ts'
import { DOLLARS, moneyFormat } from '#shared/money.ts'
import { editCommand } from './edit-command.ts'

export const NANOS_PER_DOLLAR = 1e9

/** Where a token's spend is kept, in billionths of a dollar. */
export interface Account {
  /** Null is a request whose cost is unknown. */
  add(nanos: number | null): void
  spentIn(per: Period): number
}

export interface MeterParts {
  token: { id: string; name: string; workspace: string; is_temporary?: boolean }
  budget: Budget | null
  account: Account
  /** `key` names the budget and the period, each pair of which gets one alert. */
  alert(budget: Budget, spent_usd: number, key: string): Promise<void>
}

let dollars: ReturnType<typeof moneyFormat> | undefined

/** Counts what one token spends, and holds it to its budget. */
export class Meter {
  readonly #parts: MeterParts
  /** As of the last check, with this process's requests since. It only says when to look whether an alert is due. */
  #spent = 0
  #alertedFrom: number | undefined

  constructor(parts: MeterParts) {
    this.#parts = parts
  }

  get budget(): Budget | null {
    return this.#parts.budget
  }

  readonly record = ({ cost_usd, status }: Pick<RequestRecord, 'cost_usd' | 'status'>): void => {
    // A request that the endpoint refused cost nothing, whatever the price.
    const nanos = cost_usd === null && status === null ? null : toNanos(cost_usd ?? 0)
    this.#parts.account.add(nanos)
    this.#spent += nanos ?? 0
    this.#alertIfDue()
  }

  /** Throws if the budget is spent, or if that cannot be known. */
  requireFunds(): void {
    const { token, budget, account } = this.#parts
    if (!budget) return
    try {
      this.#spent = account.spentIn(budget.per)
    } catch (cause) {
      const params = { file: ledgerName(token.id) }
      throw new ModelbayError('GATEWAY_SPEND_UNKNOWN', { reason: 'ledger_unusable', params }, { cause })
    }
    this.#alertIfDue()
    if (this.#spent >= toNanos(budget.usd)) throw this.#refusal(budget)
  }

  #refusal({ usd, per }: Budget): ModelbayError {
    const { token } = this.#parts
    dollars ??= moneyFormat(DOLLARS)
    const params = { spent: dollars(this.#spent / NANOS_PER_DOLLAR), budget: dollars(usd) }
    if (token.is_temporary) return new ModelbayError('GATEWAY_BUDGET_SPENT', { reason: 'budget_spent_run', params })
    const resets = per === 'total' ? undefined : { resets: localMinute(nextReset(per)) }
    return new ModelbayError('GATEWAY_BUDGET_SPENT', {
      reason: `budget_spent_${per}`,
      params: { ...params, ...resets, edit: editCommand('token edit', token.name, token.workspace) },
    })
  }

  #alertIfDue(): void {
    const { budget } = this.#parts
    if (!budget || this.#spent < toNanos(budget.usd * ALERT_SHARE)) return
    const firstDay = firstDayOf(budget.per, localDay())
    if (firstDay === this.#alertedFrom) return
    this.#alertedFrom = firstDay
    // The next request tries again.
    this.#alert(budget, firstDay).catch(() => (this.#alertedFrom = undefined))
  }

  async #alert(budget: Budget, firstDay: number): Promise<void> {
    // The period may have ended since the last check.
    this.#spent = this.#parts.account.spentIn(budget.per)
    if (this.#spent < toNanos(budget.usd * ALERT_SHARE)) this.#alertedFrom = undefined
    else await this.#parts.alert(budget, this.#spent / NANOS_PER_DOLLAR, `${budget.usd} ${budget.per} ${firstDay}`)
  }
}

function toNanos(usd: number): number {
  return Math.round(usd * NANOS_PER_DOLLAR)
}
