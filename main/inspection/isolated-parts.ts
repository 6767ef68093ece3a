// An inspection provokes refusals and rate limits on purpose. What it learns from them must not reach real calls.
import { CircuitBreaker } from '#main/client/circuit-breaker.ts'
import type { DispatcherParts } from '#main/client/dispatcher.ts'
import { KeptMends, type ProvenMend } from '#main/client/fitting/kept-mends.ts'
import { KeyPools, type Pooled } from '#main/client/key-pools.ts'
import type { Changes } from '#main/events/changes.ts'
import type { Store } from '#main/store/store.ts'
import type { MendedModel } from '#main/store/tables/model-mends.ts'
import type { ModelbayError } from '#shared/errors.ts'

export interface SharedParts extends Omit<DispatcherParts, 'pools' | 'breaker' | 'kept'> {
  store: Store
  changes: Changes
}

/** Uses the model's stored mends, and stores none. */
class UnsavedMends extends KeptMends {
  override add(model: MendedModel, proven: ProvenMend[]): void {
    super.add(
      model,
      proven.map(({ mend }) => ({ mend, in_memory: true })),
    )
  }
}

/** Stays with a key while it works, since each key may have a prompt cache of its own. */
class StickyKeys extends KeyPools {
  #working: number | undefined

  override order(model: Pooled, preferred = -1): number[] {
    return super.order(model, preferred >= 0 ? preferred : this.#working)
  }

  override report(model: Pooled, position: number, error: ModelbayError | undefined): void {
    if (!error) this.#working = position
    super.report(model, position, error)
  }
}

export function isolatedParts(parts: SharedParts): DispatcherParts {
  const kept = new UnsavedMends(parts.store, parts.changes)
  return { ...parts, kept, pools: new StickyKeys(() => {}), breaker: new CircuitBreaker() }
}
