import { type Environment, readVariable } from '#main/models/key-variable.ts'
import { PRESETS } from '#main/models/presets.ts'
import type { ModelView } from '#shared/models.ts'
import type { ExportReport } from '#shared/transfer.ts'
import { hostOf } from '../contents.ts'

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

const upperSnakeCase = (text: string): string => text.toUpperCase().replaceAll(/[^A-Z\d]+/g, '_')

/** Names the variables of one export. Two hosts never share a name, so no key can reach the wrong one. */
export class VariableNames {
  readonly #byOwner = new Map<string, ExportReport['variables'][number]>()
  readonly #uses = new Map<string, number>()

  get all(): ExportReport['variables'] {
    return [...this.#byOwner.values()]
  }

  forKey(model: ModelView): string {
    if (model.key_status === 'none') return NO_KEY
    const host = hostOf(model.base_url)
    const usual = USUAL_NAMES.get(host) ?? `MODELBAY_${upperSnakeCase(host)}_API_KEY`
    return this.#reference(model, usual, `${host} ${model.key_hints[0] || model.provider_id}`)
  }

  /** One for each provider, named after its first model. */
  forHeader(model: ModelView, header: string): string {
    const usual = upperSnakeCase(`MODELBAY_${model.name}_${header}_HEADER`)
    return this.#reference(model, usual, `${model.provider_id} ${header}`)
  }

  #reference({ provider, base_url }: ModelView, usual: string, owner: string): string {
    let variable = this.#byOwner.get(owner)
    if (!variable) {
      const nth = (this.#uses.get(usual) ?? 0) + 1
      variable = { name: nth > 1 ? `${usual}_${nth}` : usual, provider, host: hostOf(base_url) }
      this.#uses.set(usual, nth)
      this.#byOwner.set(owner, variable)
    }
    return REFERENCE + variable.name
  }
}
