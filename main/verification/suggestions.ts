import type { ModelSnapshot } from '#main/models/resolver.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { ModelPatch } from '#shared/models.ts'
import type { Suggestion } from '#shared/verification.ts'
import type { Finding } from './probe-runner.ts'
import { mendBaseUrl } from './mend-base-url.ts'

type Tested = Pick<ModelSnapshot, 'api_protocol' | 'base_url' | 'options'>

/** The edits that would probably mend what a probe found. They are stored, so none may quote the endpoint. */
export function suggestionsFor(model: Tested, { error, mend, texts }: Finding): Suggestion[] {
  const isWrongPath = error?.code === 'MODEL_ENDPOINT_NOT_FOUND' && error.details.reason !== 'unknown_model'
  const base_url = isWrongPath && mendBaseUrl(model.base_url, protocolOf(model.api_protocol))
  const suggestions: Suggestion[] = base_url ? [{ reason: 'base_url', patch: { base_url } }] : []
  if (mend) suggestions.push(mend)
  // Such a model may well pass, with its reasoning taken for its answer.
  if (!model.options.starts_in_reasoning && texts.some(onlyClosesReasoning))
    suggestions.push({ reason: 'starts_in_reasoning', patch: { protocol_options: { starts_in_reasoning: true } } })
  return suggestions
}

function onlyClosesReasoning(text: string): boolean {
  return text.includes('</think>') && !text.includes('<think>')
}

/** Several suggestions as one edit. */
export function combinedPatch(suggestions: readonly Suggestion[]): ModelPatch {
  return suggestions.reduce<ModelPatch>(
    (all, { patch }) => ({
      ...all,
      ...patch,
      protocol_options: { ...all.protocol_options, ...patch.protocol_options },
    }),
    {},
  )
}
