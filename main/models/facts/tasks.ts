// Looking models up in the catalogue, as a task for the worker thread.
import { CATALOGUE_VERSION, lookUpModel } from '#main/pricing/catalogue.ts'
import type { Catalogued, ModelConfig } from '#main/store/schema.ts'

export async function lookUp(models: readonly Pick<ModelConfig, 'base_url' | 'model'>[]): Promise<Catalogued[]> {
  const results: Catalogued[] = []
  for (const { base_url, model } of models) {
    const entry = await lookUpModel(base_url, model)
    const facts = { price: entry?.price ?? undefined, context_window: entry?.context_window ?? undefined }
    results.push({ version: CATALOGUE_VERSION, ...(entry && { source: entry.source, facts }) })
  }
  return results
}
