import { sameOrigin } from '#main/models/base-url.ts'
import { currentOptions } from '#main/models/fingerprint.ts'
import { PRESETS } from '#main/models/presets.ts'
import type { Db, ModelConfig, Provider } from '#main/store/schema.ts'
import { listProviderModels } from '#main/store/tables/model-configs.ts'
import { usualUrl } from '#main/store/tables/providers.ts'
import type { Preset } from '#shared/catalog.ts'
import type { JsonObject } from '#shared/json.ts'

/** The options that say how to reach an account, rather than how one model behaves. */
const ACCOUNT_OPTIONS = new Set(['auth_header', 'paths', 'api_version', 'organization', 'project'])

/** What a new model of a provider starts with. */
export interface ModelDefaults {
  api_protocol: string
  protocol_options: JsonObject
  /** The provider's models on that protocol. */
  siblings: ModelConfig[]
}

/** The provider's own preset, or else the hosted one with its origin. A local origin could be any server's. */
export function presetOf({ preset, base_urls }: Provider): Preset | undefined {
  const url = usualUrl({ base_urls })
  return PRESETS.find(({ id, local, endpoints }) =>
    preset === null ? !local && endpoints.some(({ base_url }) => sameOrigin(base_url, url)) : id === preset,
  )
}

/** The preset's options, overridden by the account options of a model that the provider already has. */
export async function defaultsFor(db: Db, provider: Provider, protocol: string | undefined): Promise<ModelDefaults> {
  const api_protocol = protocol || (Object.keys(provider.base_urls)[0] ?? '')
  const models = await listProviderModels(db, provider)
  const siblings = models.filter((model) => model.api_protocol === api_protocol)
  const example = siblings.find(({ enabled }) => enabled) ?? siblings[0]
  const inherited = Object.entries(example ? currentOptions(example) : {}).filter(([name]) => ACCOUNT_OPTIONS.has(name))
  const preset = presetOf(provider)?.endpoints.find((endpoint) => endpoint.api_protocol === api_protocol)
  return { api_protocol, protocol_options: { ...preset?.protocol_options, ...Object.fromEntries(inherited) }, siblings }
}
