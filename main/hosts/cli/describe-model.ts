import wording from '#locales/en/suggestions.json' with { type: 'json' }
import type { DebugRecord } from '#shared/errors.ts'
import { type Capability, type Suggestion, valueOf } from '#shared/verification.ts'
import type { PastTest } from '#shared/fleet.ts'
import type { KeptMend } from '#shared/mends.ts'
import type { ModelView } from '#shared/models.ts'
import { factRows, priceCell, windowCell } from './describe-facts.ts'
import { table } from './table.ts'

const TRUST = { unverified: 'untested', verified: 'verified', legacy_trusted: 'imported, not yet tested' }
const KEY_ORDER = { in_turn: 'in turn', random: 'at random' }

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

export function describeKey(hint: string): string {
  return `••••${hint}`
}

export function keysOf(model: Pick<ModelView, 'key_status' | 'key_hints'>): string {
  return model.key_status === 'set' ? model.key_hints.map(describeKey).join(', ') : model.key_status
}

export function describeOutcome({ success, latency_ms }: Capability): string {
  return `${success ? '✓ passed' : '✗ failed'}${latency_ms === null ? '' : ` in ${Math.round(latency_ms)} ms`}`
}

export function describeProbe({ id, key_position }: Capability): string {
  return key_position ? `${id}, key ${key_position}` : id
}

export function describeResult(result: Capability & { tested_at?: string }): string {
  return [describeOutcome(result), result.error_code, result.tested_at].filter(Boolean).join(', ')
}

export function describeModel(model: ModelView, mends: readonly KeptMend[] = []): string {
  const rows: [string, string | number | null][] = [
    ['Name', model.name],
    ['Provider', model.provider],
    ['Protocol', model.api_protocol],
    ['Base URL', model.base_url],
    ['Model', model.model],
    ['Keys', keysOf(model)],
    ['Key order', model.key_count > 1 ? KEY_ORDER[model.key_order] : null],
    ['Headers', model.header_names.join(', ') || null],
    ['Temperature', model.temperature],
    ['Output limit', model.max_output_tokens],
    ['Options', Object.keys(model.protocol_options).length > 0 ? JSON.stringify(model.protocol_options) : null],
    ['Status', trustOf(model)],
    ['Service', serviceOf(model)],
    ...factRows(model.facts),
  ]
  return table([
    ...rows.filter(([, value]) => value !== null).map(([label, value]) => [label, String(value)]),
    ...model.capabilities.map((result) => [`Test step ${describeProbe(result)}`, describeResult(result)]),
    ...mends.map((mend) => ['Automatic fix', describeMend(mend)]),
    ...model.suggestions.map((suggestion) => ['Suggestion', describeSuggestion(suggestion)]),
  ])
}

/** What a list of models shows, and can be sorted by. */
export const COLUMNS = {
  name: (model) => model.name,
  provider: (model) => model.provider,
  protocol: (model) => model.api_protocol,
  host: (model) => URL.parse(model.base_url)?.host ?? '',
  model: (model) => model.model,
  trust: trustOf,
  service: serviceOf,
  window: (model) => windowCell(model.facts),
  price: (model) => priceCell(model.facts),
} satisfies Record<string, (model: ModelView) => string>

export function describeModels(models: readonly ModelView[]): string {
  if (models.length === 0) return 'No models yet. Add one with `modelbay add`, or run `modelbay` to open the app.'
  return table([
    Object.keys(COLUMNS).map((column) => (column === 'trust' ? 'STATUS' : column.toUpperCase())),
    ...models.map((model) => Object.values(COLUMNS).map((cell) => cell(model))),
  ])
}

export function describeHistory(tests: readonly PastTest[]): string {
  if (tests.length === 0) return 'This model has not been tested yet.'
  return table([
    ['TESTED', 'CONFIGURATION', 'STEP', 'RESULT'],
    ...tests.flatMap(({ tested_at, current, capabilities }) =>
      capabilities.map((capability, index) => [
        ...(index === 0 ? [tested_at, current ? 'present' : 'earlier'] : ['', '']),
        describeProbe(capability),
        describeResult(capability),
      ]),
    ),
  ])
}

export function describeSuggestion(suggestion: Suggestion): string {
  return wording[suggestion.reason].replace('{{value}}', () => valueOf(suggestion))
}

export function describeMend(mend: KeptMend): string {
  return describeSuggestion(mend) + (mend.is_narrow ? ', in requests like the one that was refused' : '')
}

export function describeDebug({ request, status, content_type, said }: DebugRecord): string {
  const lines = [request, status === null ? 'No reply' : `${status} ${content_type ?? ''}`, ...said.split('\n')]
  return lines.map((line) => `debug: ${line}`.trimEnd()).join('\n')
}
