import wording from '#locales/en/suggestions.json' with { type: 'json' }
import type { DebugRecord } from '#shared/errors.ts'
import type { Suggestion } from '#shared/verification.ts'

export function describeSuggestion({ reason, patch }: Suggestion): string {
  const [value] = Object.values(patch.protocol_options ?? patch) as unknown[]
  return wording[reason].replace('{{value}}', () => String(value))
}

export function describeDebug({ request, status, content_type, said }: DebugRecord): string {
  const lines = [request, status === null ? 'No reply' : `${status} ${content_type ?? ''}`, ...said.split('\n')]
  return lines.map((line) => `debug: ${line}`.trimEnd()).join('\n')
}
