import type { ModelSnapshot } from '#main/models/resolver.ts'
import { lookUpModel } from '#main/pricing/catalogue.ts'
import { isDemo } from '#shared/demo.ts'

/**
 * What the catalogue knows. Only a `reseller` of a known model can be held to that model's name and tokenizer: a
 * `vendor` at its own host sets them itself.
 */
export type Seller = 'vendor' | 'reseller' | 'unknown'

export async function sellerOf({ base_url, model }: ModelSnapshot): Promise<Seller> {
  const entry = await lookUpModel(base_url, model)
  if (!entry) return 'unknown'
  return entry.source === 'catalogue' && !isDemo(base_url) ? 'vendor' : 'reseller'
}
