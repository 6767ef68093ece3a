import { findProtocol } from '#main/protocols/table.ts'
import { latestProbeResults } from '#main/store/tables/probe-results.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import type { ModelView } from '#shared/models.ts'
import { suggestionsOf } from '#shared/verification.ts'
import { withAttemptExpired } from './attempt-transitions.ts'
import type { CatalogueCache } from './facts/catalogue-cache.ts'
import { factsToShow } from './facts/sources.ts'
import { currentOptions } from './fingerprint.ts'
import { obstacleToCalls } from './trust.ts'

/** Call it outside a transaction, since a model may have to be looked up in the catalogue. */
export async function loadViews(store: Store, catalogue: CatalogueCache, models: ModelConfig[]): Promise<ModelView[]> {
  const results = await store.read((db) => latestProbeResults(db, models))
  return (await catalogue.fill(models)).map((model) => viewOf(model, results.get(model.id)))
}

/** With the catalogue's entry as it is stored. */
export async function loadView(db: Db, model: ModelConfig): Promise<ModelView> {
  const results = await latestProbeResults(db, [model])
  return viewOf(model, results.get(model.id))
}

export function viewOf(model: ModelConfig, capabilities: ModelView['capabilities'] = []): ModelView {
  const {
    sealed_credentials: _neverShown,
    provider_preset: _preset,
    price_multiplier: _multiplier,
    measured_facts: _measured,
    listed_facts: _listed,
    catalogued: _catalogued,
    ...shown
  } = withAttemptExpired(model, new Date().toISOString())
  return {
    ...shown,
    supported: findProtocol(model.api_protocol) !== undefined,
    protocol_options: currentOptions(model),
    key_count: model.key_hints.length,
    in_service: obstacleToCalls(model) === undefined,
    facts: factsToShow(model),
    capabilities,
    // Clearing the temperature keeps the test's results current, so its suggestion must be dropped once it is applied.
    suggestions: suggestionsOf(capabilities).filter(
      ({ reason }) => reason !== 'temperature' || model.temperature !== null,
    ),
  }
}
