// Prices and context windows from `@pydantic/genai-prices`. Its data is inside the package, and nothing is fetched.
import { isDemo } from '#shared/demo.ts'
import type { Price } from '#shared/prices.ts'

/**
 * The package's version, then that of our own rules for reading it. An entry that was stored under another version
 * should be looked up again.
 */
export const CATALOGUE_VERSION = '0.1.13/1'

export interface CatalogueEntry {
  /** `catalogue` is what this host charges. `list_price` is what the model's maker does, so it is an estimate. */
  source: 'catalogue' | 'list_price'
  /** As of the lookup, with later changes in its `schedule`. Null for a model that is not priced by the token. */
  price: Price | null
  context_window: number | null
}

/** The demo's made-up price. It shows what costs look like to someone who has no account yet. */
const DEMO: CatalogueEntry = { source: 'catalogue', price: { input: 1, output: 5 }, context_window: null }

/** Null for a model that the catalogue does not know. The first lookup loads the data, which takes about 0.1 s. */
export async function lookUpModel(base_url: string, model: string, now = Date.now()): Promise<CatalogueEntry | null> {
  if (isDemo(base_url)) return DEMO
  const { findEntry } = await import('./catalogue-search.ts')
  return findEntry(base_url, model, now)
}
