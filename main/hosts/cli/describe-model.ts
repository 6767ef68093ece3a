import type { ModelView } from '#shared/models.ts'
import type { Capability } from '#shared/verification.ts'
import { table } from './table.ts'

const TRUST = { unverified: 'untested', verified: 'verified', legacy_trusted: 'imported, not yet tested' }

function trustOf(model: ModelView): string {
  if (!model.supported) return 'unsupported'
  if (model.verification_attempt_status === 'verifying') return `${TRUST[model.trust_status]} (testing)`
  if (model.verification_attempt_status !== 'failed') return TRUST[model.trust_status]
  return model.trust_status === 'unverified' ? 'test failed' : `${TRUST[model.trust_status]} (last test failed)`
}

function serviceOf(model: ModelView): string {
  if (model.is_default) return 'default'
  return model.enabled ? 'enabled' : 'disabled'
}

function keysOf(model: ModelView): string {
  return model.key_status === 'set' ? model.key_hints.map((hint) => `••••${hint}`).join(', ') : model.key_status
}

export function describeOutcome({ success, latency_ms }: Capability): string {
  return `${success ? '✓ passed' : '✗ failed'}${latency_ms === null ? '' : ` in ${Math.round(latency_ms)} ms`}`
}

export function describeModel(model: ModelView): string {
  const rows: [string, string | number | null][] = [
    ['Name', model.name],
    ['Protocol', model.api_protocol],
    ['Base URL', model.base_url],
    ['Model', model.model],
    ['Keys', keysOf(model)],
    ['Headers', model.header_names.join(', ') || null],
    ['Temperature', model.temperature],
    ['Output limit', model.max_output_tokens],
    ['Options', Object.keys(model.protocol_options).length > 0 ? JSON.stringify(model.protocol_options) : null],
    ['Trust', trustOf(model)],
    ['Service', serviceOf(model)],
  ]
  return table([
    ...rows.filter(([, value]) => value !== null).map(([label, value]) => [label, String(value)]),
    ...model.capabilities.map((capability) => [
      `Probe ${capability.id}`,
      [describeOutcome(capability), capability.error_code, capability.tested_at].filter(Boolean).join(', '),
    ]),
  ])
}

export function describeModels(models: readonly ModelView[]): string {
  if (models.length === 0) return 'No models yet. Add one with `modelbay add`, or run `modelbay` to open the app.'
  return table([
    ['NAME', 'PROTOCOL', 'HOST', 'MODEL', 'TRUST', 'SERVICE'],
    ...models.map((model) => [
      model.name,
      model.api_protocol,
      URL.parse(model.base_url)?.host ?? '',
      model.model,
      trustOf(model),
      serviceOf(model),
    ]),
  ])
}
