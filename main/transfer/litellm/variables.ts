import { type Environment, readVariable } from '#main/models/key-variable.ts'
import { PRESETS } from '#main/models/presets.ts'
import type { ModelView } from '#shared/models.ts'
import { hostOf } from './providers.ts'

const REFERENCE = 'os.environ/'

/** What LiteLLM's documentation gives a server that needs no key, since its clients insist on one. */
export const NO_KEY = 'none'

export function variableIn(value: unknown): string | undefined {
  return typeof value === 'string' && value.startsWith(REFERENCE) ? value.slice(REFERENCE.length).trim() : undefined
}

export interface Variables {
  /** The file's `environment_variables`, which take precedence in LiteLLM too. */
  own: Record<string, unknown>
  env: Environment
}

/** A variable's value, with its name if it came from the user's environment. */
export function lookUp({ own, env }: Variables, name: string): { value?: string; variable?: string } {
  const defined = Object.hasOwn(own, name) ? own[name] : undefined
  if (typeof defined === 'string' && !variableIn(defined)) return { value: defined }
  const variable = variableIn(defined) ?? name
  return { value: readVariable(env, variable), variable }
}

const USUAL_NAMES = new Map(
  PRESETS.flatMap(({ endpoints, key_variable }) =>
    endpoints.map(({ base_url }) => [hostOf(base_url), key_variable] as const),
  ),
)

const shouted = (text: string): string => text.toUpperCase().replaceAll(/[^A-Z\d]+/g, '_')

/** Names the variables of one export. Two hosts never share a name, so no key can reach the wrong one. */
export class VariableNames {
  readonly #byOwner = new Map<string, string>()
  readonly #uses = new Map<string, number>()

  forKey({ id, base_url, key_status, key_hints }: ModelView): string {
    if (key_status === 'none') return NO_KEY
    const host = hostOf(base_url)
    const usual = USUAL_NAMES.get(host) ?? `MODELBAY_${shouted(host)}_API_KEY`
    return this.#reference(usual, `${host} ${key_hints[0] === '' ? id : key_hints[0]}`)
  }

  forHeader({ id, name }: ModelView, header: string): string {
    return this.#reference(shouted(`MODELBAY_${name}_${header}_HEADER`), `${id} ${header}`)
  }

  #reference(usual: string, owner: string): string {
    const known = this.#byOwner.get(owner)
    if (known) return known
    const nth = (this.#uses.get(usual) ?? 0) + 1
    const reference = `${REFERENCE}${usual}${nth > 1 ? `_${nth}` : ''}`
    this.#uses.set(usual, nth)
    this.#byOwner.set(owner, reference)
    return reference
  }
}
