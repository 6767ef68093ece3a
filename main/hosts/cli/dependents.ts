import wording from '#locales/en/models.json' with { type: 'json' }
import { DEPENDENT_KINDS, type Dependents } from '#shared/models.ts'
import type { Output } from './output.ts'

/** Says what a change has affected. It goes to standard error, so a script reads the same result either way. */
export function remarkOnDependents(output: Output, dependents: Dependents): void {
  for (const kind of DEPENDENT_KINDS) {
    const names = dependents[kind].join(', ')
    if (names) output.remark(wording.dependents[kind].replace('{{names}}', () => names))
  }
}
