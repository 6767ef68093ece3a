import { findProtocol } from '#main/protocols/table.ts'
import { latestProbeResults } from '#main/store/tables/probe-results.ts'
import type { Db, ModelConfig } from '#main/store/schema.ts'
import { NO_FACTS } from '#shared/facts.ts'
import type { ModelView } from '#shared/models.ts'
import { suggestionsOf } from '#shared/verification.ts'
import { withAttemptExpired } from './attempt-transitions.ts'
import { currentOptions } from './fingerprint.ts'
import { obstacleToCalls } from './trust.ts'

export async function loadView(db: Db, model: ModelConfig): Promise<ModelView> {
  const results = await latestProbeResults(db, [model])
  return viewOf(model, results.get(model.id))
}

export function viewOf(model: ModelConfig, capabilities: ModelView['capabilities'] = []): ModelView {
  const { sealed_credentials: _neverShown, ...shown } = withAttemptExpired(model, new Date().toISOString())
  return {
    ...shown,
    supported: findProtocol(model.api_protocol) !== undefined,
    protocol_options: currentOptions(model),
    key_count: model.key_hints.length,
    in_service: obstacleToCalls(model) === undefined,
    facts: NO_FACTS,
    capabilities,
    // The temperature is the one suggested edit that keeps the test's results current.
    suggestions: suggestionsOf(capabilities).filter(
      ({ reason }) => reason !== 'temperature' || model.temperature !== null,
    ),
  }
}
