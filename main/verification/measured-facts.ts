import type { StatedFacts } from '#shared/facts.ts'
import { type Capability, OPTIONAL_PROBES } from '#shared/verification.ts'

/** What one test's optional probes have shown. A timeout, a rate limit or a server's error shows nothing. */
export function measuredFacts(results: readonly Capability[]): StatedFacts {
  const answersText = results.some(({ id, success }) => id === 'text' && success)
  const facts: StatedFacts = {}
  for (const probe of OPTIONAL_PROBES) {
    const result = results.find(({ id }) => id === probe)
    if (result && (result.success || (answersText && showsLack(result)))) facts[probe] = result.success
  }
  return facts
}

function showsLack({ id, error, suggestions }: Capability): boolean {
  // A model that called the tool supports tools. So may one whose refusal a suggested edit would fix.
  if (id === 'tools' && (error?.reason === 'tool_result_unused' || suggestions)) return false
  return error?.code === 'MODEL_FEATURE_UNSUPPORTED' || error?.code === 'MODEL_INVALID_REQUEST'
}
