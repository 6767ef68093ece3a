import wording from '#locales/en/suggestions.json' with { type: 'json' }
import type { JsonObject } from '#shared/json.ts'
import type { Mend } from '#shared/mends.ts'
import type { Suggestion, SuggestionReason } from '#shared/verification.ts'

const isWorded = (reason: string): reason is SuggestionReason => Object.hasOwn(wording, reason)

/** A mend as the edit that makes it permanent, for a model that has these options. */
export function suggestionOf({ option, value }: Pick<Mend, 'option' | 'value'>, own: JsonObject): Suggestion {
  const shown = [value].flat().join(', ')
  const specific = option === 'unset' ? [shown] : [`${option}_${shown}`, option]
  const reason = specific.find(isWorded) ?? 'unset'
  if (option === 'max_output_tokens') return { reason, value: shown, patch: { max_output_tokens: Number(value) } }
  if (option === 'unset')
    return {
      reason,
      value: shown,
      patch: value === 'temperature' ? { temperature: null } : { protocol_options: { [shown]: null } },
    }
  return { reason, value: shown, patch: { protocol_options: withMend(own, { option, value }, {}) } }
}

/** Sets a mend's option in `into`. A list is added to the one that `options` has. */
export function withMend(
  options: JsonObject,
  { option, value }: Pick<Mend, 'option' | 'value'>,
  into = options,
): JsonObject {
  const known = options[option]
  const joined =
    typeof value === 'object' && Array.isArray(known) ? [...new Set([...(known as string[]), ...value])] : value
  return { ...into, [option]: joined }
}
