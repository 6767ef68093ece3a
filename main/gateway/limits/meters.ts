import type { Changes } from '#main/events/changes.ts'
import type { Tally } from '#main/store/ledger/entries.ts'
import { Ledger } from '#main/store/ledger/ledger.ts'
import type { Store } from '#main/store/store.ts'
import { insertAlert } from '#main/store/tables/alerts.ts'
import type { TokenRow } from '#main/store/tables/token-schema.ts'
import { budgetOf, claimAlert } from '#main/store/tables/tokens.ts'
import type { Budget, Spend } from '#shared/budgets.ts'
import type { TokenView } from '#shared/gateway.ts'
import { type Account, Meter, type MeterParts, NANOS_PER_DOLLAR } from './meter.ts'

/** What a temporary token has spent. Only its own process knows the token, so memory is enough. */
export class RunAccount implements Account {
  readonly #tally: Tally = { nanos: 0, unpriced_requests: 0 }
  #requests = 0

  add(nanos: number | null): void {
    this.#requests++
    if (nanos === null) this.#tally.unpriced_requests++
    else this.#tally.nanos += nanos
  }

  spentIn(): number {
    return this.#tally.nanos
  }

  get total(): Spend & { requests: number } {
    return { ...spendOf(this.#tally), requests: this.#requests }
  }
}

/** Gives each token its meter, keeps their ledgers, and raises their alerts. */
export class Meters {
  readonly #store: Store
  readonly #changes: Changes
  readonly #home: string
  readonly #ledgers = new Map<string, Ledger>()

  constructor(store: Store, changes: Changes, home: string) {
    this.#store = store
    this.#changes = changes
    this.#home = home
  }

  forToken(row: TokenRow): Meter {
    const token = { id: row.hash, name: row.name, workspace: row.tenant_id }
    return new Meter({
      token,
      budget: budgetOf(row),
      account: this.#ledgerOf(token.id),
      alert: async (budget, spent_usd, key) => {
        if (key !== row.last_alert) await this.#alert(token, budget, spent_usd, key)
      },
    })
  }

  forRun(named: MeterParts['token'], budget_usd: number | undefined): { meter: Meter; account: RunAccount } {
    const token = { ...named, is_temporary: true }
    const account = new RunAccount()
    const meter = new Meter({
      token,
      budget: budget_usd === undefined ? null : { usd: budget_usd, per: 'total' },
      account,
      alert: (budget, spent_usd, key) => this.#alert(token, budget, spent_usd, key),
    })
    return { meter, account }
  }

  spendOf(tokenId: string): TokenView['spend'] {
    try {
      const { day, month, total } = this.#ledgerOf(tokenId).tallies()
      return { day: spendOf(day), month: spendOf(month), total: spendOf(total) }
    } catch {
      return null
    }
  }

  async close(): Promise<void> {
    await Promise.all([...this.#ledgers.values()].map((ledger) => ledger.close()))
  }

  #ledgerOf(tokenId: string): Ledger {
    const ledger = this.#ledgers.get(tokenId) ?? new Ledger(this.#home, tokenId)
    this.#ledgers.set(tokenId, ledger)
    return ledger
  }

  async #alert(token: MeterParts['token'], budget: Budget, spent_usd: number, key: string): Promise<void> {
    await this.#store.write(async (db) => {
      if (!token.is_temporary && !(await claimAlert(db, token.id, budget, key))) return
      const news = { kind: 'budget', token: token.name, temporary: token.is_temporary, budget, spent_usd } as const
      await insertAlert(db, token.workspace, Date.now(), news)
    })
    this.#changes.announce('health')
  }
}

function spendOf({ nanos, unpriced_requests }: Tally): Spend {
  return { cost_usd: nanos === 0 && unpriced_requests > 0 ? null : nanos / NANOS_PER_DOLLAR, unpriced_requests }
}
