import type { ModelSnapshot } from '#main/models/resolver.ts'
import { EndpointError } from '#main/protocols/driver/endpoint-error.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { ModelbayError } from '#shared/errors.ts'
import type { ModelPatch } from '#shared/models.ts'
import type { Suggestion } from '#shared/verification.ts'
import type { Finding } from './probe-runner.ts'
import { mendBaseUrl } from './mend-base-url.ts'

type Tested = Pick<ModelSnapshot, 'api_protocol' | 'base_url' | 'options' | 'temperature'>

/** The edits that would probably mend what a probe found. They are stored, so none may quote the endpoint. */
export function suggestionsFor(model: Tested, { capability, error, texts }: Finding): Suggestion[] {
  // A request that was already a stream was not refused for lack of one.
  const suggestions = (error ? remediesFor(model, error) : []).filter(
    ({ reason }) => reason !== 'stream_only' || capability.id !== 'stream',
  )
  // Such a model may well pass, with its reasoning taken for its answer.
  if (!model.options.starts_in_reasoning && texts.some(onlyClosesReasoning))
    suggestions.push({ reason: 'starts_in_reasoning', patch: { protocol_options: { starts_in_reasoning: true } } })
  return suggestions
}

function onlyClosesReasoning(text: string): boolean {
  return text.includes('</think>') && !text.includes('<think>')
}

function remediesFor(model: Tested, error: ModelbayError): Suggestion[] {
  const protocol = protocolOf(model.api_protocol)
  if (error.code === 'MODEL_ENDPOINT_NOT_FOUND') {
    const base_url = error.details.reason === 'unknown_model' ? undefined : mendBaseUrl(model.base_url, protocol)
    return base_url ? [{ reason: 'base_url', patch: { base_url } }] : []
  }
  // Relays often pass a vendor's refusal on as a 500.
  const refused = error.code === 'MODEL_INVALID_REQUEST' || error.code === 'MODEL_UPSTREAM_ERROR'
  const message = refused && error instanceof EndpointError ? (error.debug?.said ?? '') : ''
  const suggestions = protocol.remedies.flatMap((remedy): Suggestion[] => {
    const protocol_options = remedy.options(message, model.options)
    return protocol_options ? [{ reason: remedy.reason, patch: { protocol_options } }] : []
  })
  if (model.temperature !== null && /temperature|温度/i.test(message))
    suggestions.push({ reason: 'temperature', patch: { temperature: null } })
  return suggestions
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
