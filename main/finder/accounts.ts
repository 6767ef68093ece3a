// Joins discoveries into accounts, and decides which of them may be offered.
import { sameOrigin } from '#main/models/base-url.ts'
import { PRESETS } from '#main/models/presets.ts'
import { isLoopback, portOf } from '#main/net/address.ts'
import type { Credentials } from '#main/secrets/vault.ts'
import type { ModelConfig } from '#main/store/schema.ts'
import type { FoundAccount } from '#shared/finder.ts'
import type { SightedModel, Discovery } from './discovery.ts'
import type { Redirected } from './variables.ts'

/** A provider of the workspace. */
export interface Saved {
  name: string
  urls: string[]
  key_status: Discovery['key_status']
  /** Empty where they cannot be among those found. */
  keys: Credentials['keys']
  models: ModelConfig[]
}

export interface Account {
  /** Its provider's name, if it has none yet. */
  name: string
  /** The one that says most about it. */
  first: Discovery
  discoveries: Discovery[]
  /** The providers that are this account. */
  saved: Saved[]
}

/** A server on this computer is identified by its port, since loopback has several names. */
export function placeOf(base_url: string): string {
  const url = new URL(base_url)
  return isLoopback(url.hostname) ? `:${portOf(url)}` : url.origin
}

const placeOfDiscovery = ({ connection }: Discovery): string => placeOf(connection.base_url)

/** Whether its key would go to a vendor, although the environment sends that key only elsewhere. */
export function isRedirected({ credentials, connection }: Discovery, redirected: Redirected[]): boolean {
  const { keys } = credentials
  const isHere = (url: string): boolean => sameOrigin(url, connection.base_url)
  const isVendor = PRESETS.some(({ local, endpoints }) => !local && endpoints.some(({ base_url }) => isHere(base_url)))
  const urls = redirected.filter(({ key }) => keys.includes(key)).map(({ url }) => url)
  return isVendor && urls.length > 0 && !urls.some(isHere)
}

export function joinAccounts(seen: Discovery[], providers: Saved[]): Account[] {
  const known = seen.filter(({ guess }) => !guess)
  /** A key that is in use at another host is not offered to its variable's vendor. */
  function isUsedElsewhere(discovery: Discovery): boolean {
    const [key = ''] = discovery.credentials.keys
    const places = [
      ...known.filter(({ credentials }) => credentials.keys.includes(key)).map(placeOfDiscovery),
      ...providers.filter(({ keys }) => keys.includes(key)).flatMap(({ urls }) => urls.map(placeOf)),
    ]
    return places.length > 0 && !places.includes(placeOfDiscovery(discovery))
  }
  /** A server that takes no key is the same account as a tool's entry for it, whatever that has for a key. */
  function identityOf(discovery: Discovery): string {
    const place = placeOfDiscovery(discovery)
    if (seen.some((other) => other.source.kind === 'server' && placeOfDiscovery(other) === place)) return place
    const { key_status, credentials, name } = discovery
    return JSON.stringify([place, key_status, credentials.keys.toSorted(), key_status === 'missing' && name])
  }

  const offered = seen.filter((discovery) => !discovery.guess || !isUsedElsewhere(discovery))
  const taken = new Set<string>()
  return [...Map.groupBy(offered, identityOf).values()].flatMap((discoveries) => {
    const server = discoveries.find(({ source }) => source.kind === 'server')
    const first = discoveries.find(({ key_status }) => key_status === 'set') ?? server ?? discoveries[0]
    if (!first) return []
    const saved = providers.filter(
      ({ urls, keys, key_status }) =>
        urls.some((url) => placeOf(url) === placeOfDiscovery(first)) &&
        (server ||
          first.key_status === 'missing' ||
          (key_status === first.key_status && first.credentials.keys.every((key) => keys.includes(key)))),
    )
    return { name: freeName([saved[0]?.name ?? first.name], taken), first, discoveries, saved }
  })
}

/** The first of `wanted` that is free, or else the last with a number. It is then taken. */
export function freeName(wanted: string[], taken: Set<string>): string {
  let name = wanted.find((one) => !taken.has(one))
  for (let count = 2; name === undefined || taken.has(name); count++) name = `${wanted.at(-1)}-${count}`
  taken.add(name)
  return name
}

export interface AccountModel {
  model: SightedModel
  /** Each source's name for it. */
  names: [Discovery, string][]
  saved: ModelConfig | undefined
}

/** Each id once. A server's own list counts only while nobody has chosen from it. */
export function modelsOf({ discoveries, saved }: Account): AccountModel[] {
  const present = saved.flatMap(({ models }) => models)
  const chosen = discoveries.filter(({ listed, models }) => !listed && models.length > 0)
  const named = (chosen.length > 0 || present.length > 0 ? chosen : discoveries).flatMap((discovery) =>
    discovery.models.map((model) => ({ discovery, model })),
  )
  if (named.length === 0)
    return present.map((model) => ({ model: { ...model, protocol_options: {} }, names: [], saved: model }))
  return [...Map.groupBy(named, ({ model }) => model.model).values()].flatMap((same) =>
    same.slice(0, 1).map(({ model }) => ({
      model,
      names: same.map((one): [Discovery, string] => [one.discovery, one.model.name]),
      saved: present.find((one) => one.model === model.model),
    })),
  )
}

export function stateOf(account: Account): FoundAccount['state'] {
  const models = modelsOf(account)
  if (models.length === 0 || models.some(({ saved }) => !saved)) return 'new'
  return models.some(({ saved }) => saved && needsTest(saved)) ? 'untested' : 'here'
}

export function needsTest({ trust_status, key_status }: Pick<ModelConfig, 'trust_status' | 'key_status'>): boolean {
  return trust_status === 'unverified' && key_status !== 'missing'
}
