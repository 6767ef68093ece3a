import { CallScan } from './scan.ts'
import { listSources, type SourceFilter } from './sources.ts'
import { Tally } from './tally.ts'
import type { Store } from '../store.ts'

/** How many logged calls began before the time `before`. It reads roll-ups, so a long log holds nothing up. */
export async function countCalls(store: Store, filter: SourceFilter, before: number): Promise<number> {
  const sources = await store.read((db) => listSources(db, filter))
  const tally = new Tally()
  await new CallScan(store, sources).tally({ from: 0, to: before }, () => tally)
  return tally.count('ok') + tally.count('failed') + tally.count('cancelled')
}
