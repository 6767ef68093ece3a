import type { ModelView } from './models.ts'

/** What a client is told that a model or a route can take, in tokens. What is unknown is unset. */
export interface Capacity {
  context_window?: number
  max_output?: number
}

type Member = Pick<ModelView, 'facts' | 'max_output_tokens'>

/**
 * Takes one model, or a route's members in order. A route holds as much as its largest member, since a request passes
 * over those that are too small. A limit is unset while the first member's is unknown, or a small fallback would set it.
 */
export function capacityOf(members: readonly Member[]): Capacity {
  const largest = (limitOf: (member: Member) => number | undefined): number | undefined =>
    members[0] && limitOf(members[0]) && Math.max(...members.map((member) => limitOf(member) ?? 0))
  return { context_window: largest(({ facts }) => facts.context_window?.value), max_output: largest(outputLimitOf) }
}

function outputLimitOf({ facts, max_output_tokens }: Member): number | undefined {
  const known = facts.max_output?.value
  return known && max_output_tokens ? Math.min(known, max_output_tokens) : (known ?? max_output_tokens ?? undefined)
}
