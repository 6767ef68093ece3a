// Decides which provider each of a file's accounts lands on: one that the workspace has, or a new one.
import { randomUUID } from 'node:crypto'
import { stemOf } from '#main/models/names.ts'
import type { ModelConfig, Provider } from '#main/store/schema.ts'
import { automaticName } from '#main/store/tables/model-placement.ts'
import { originOf, usualUrl } from '#main/store/tables/providers.ts'
import type { ImportedProvider, LeftOut } from '#shared/transfer.ts'
import { type Account, type Checked, type CheckedModel, type ListedProvider, signatureOf } from './check-entries.ts'
import { fault, leftOut } from './contents.ts'
import type { Destination } from './match.ts'

/** How many providers with equal credentials are tried for a new URL. The limit keeps planning linear. */
const MAX_TRIED = 20

type Urls = Provider['base_urls']

export interface PlannedProvider {
  /** As it will be stored. */
  provider: Provider
  /** As it is stored now, if it is. */
  before?: Provider
  change: ImportedProvider['change']
  /** The account whose credentials it gets, if it is added or filled. */
  source?: Account
}

export class ProviderPlanner {
  readonly notes: LeftOut[] = []
  readonly #destination: Destination
  readonly #planned = new Set<PlannedProvider>()
  readonly #bySignature = new Map<string, PlannedProvider[]>()
  /** By signature, protocol and URL. */
  readonly #byUrl = new Map<string, PlannedProvider>()
  readonly #savedByName: Map<string, PlannedProvider>
  /** By name without its number: `relay-2` is under `relay`. */
  readonly #savedByStem: Map<string | undefined, PlannedProvider[]>
  /** For each account, the providers that its models are on already. */
  readonly #homes = new Map<Account, Set<PlannedProvider>>()
  readonly #namesInFile: Set<string | undefined>
  readonly #taken: Set<string>
  readonly #lastNumbers = new Map<string, number>()

  constructor(destination: Destination, { providers, models }: Checked, matches: Map<CheckedModel, ModelConfig>) {
    const saved = destination.providers.map((before): PlannedProvider => ({
      provider: { ...before },
      before,
      change: 'joined',
    }))
    this.#destination = destination
    this.#savedByName = new Map(saved.map((one) => [one.provider.name, one]))
    this.#savedByStem = Map.groupBy(saved, ({ provider }) => /^(.+)-\d+$/.exec(provider.name)?.[1])
    this.#taken = new Set(this.#savedByName.keys())
    this.#namesInFile = new Set([...providers, ...models.map(({ account }) => account)].map(({ name }) => name))
    for (const one of saved) {
      const signature = this.#signatureOf(one)
      if (signature) this.#index(signature, one)
    }
    for (const [{ account }, model] of matches) this.#addHome(account, this.#savedByName.get(model.provider))
  }

  /** Those that the import adds, changes or adds models to. */
  get planned(): PlannedProvider[] {
    return [...this.#planned]
  }

  /** The provider that has, or will have, the account's credentials and these URLs. */
  place(account: Account | ListedProvider, urls: Urls): PlannedProvider {
    const one = this.find(account, urls) ?? this.#create(account, urls)
    one.provider.base_urls = { ...one.provider.base_urls, ...urls }
    if (one.change === 'joined' && this.fills(account, one)) {
      Object.assign(one, { change: 'filled', source: account, provider: { ...one.provider, ...account.stored } })
    }
    if (this.#signatureOf(one) === account.signature) this.#index(account.signature, one)
    if (account.name !== undefined) this.#addHome(account, one)
    const { name, price_multiplier } = one.provider
    if (!this.#planned.has(one) && (account.price_multiplier ?? price_multiplier) !== price_multiplier)
      this.notes.push(leftOut(name, fault('price_multiplier', 'multiplier_kept', { multiplier: price_multiplier })))
    this.#planned.add(one)
    return one
  }

  find(account: Account | ListedProvider, urls: Urls): PlannedProvider | undefined {
    const takesUrls = ({ provider }: PlannedProvider): boolean =>
      Object.entries(urls).every(([protocol, url]) => (provider.base_urls[protocol] ?? url) === url)
    const hasUrls = ({ provider }: PlannedProvider): boolean =>
      Object.entries(urls).every(([protocol, url]) => provider.base_urls[protocol] === url)
    const signature = signatureOf(account.origin, account.stored.key_status, account.credentials)

    const recognised = this.recognise(account).filter(takesUrls)
    const own =
      recognised.find((one) => one.source === account || this.#signatureOf(one) === signature) ??
      // A file that does not have the stored keys may use them, but only at URLs that get them already.
      recognised.find((one) => hasUrls(one) && (this.#covers(one, account) || this.fills(account, one)))
    if (own) return own

    const [protocol, url] = Object.entries(urls)[0] ?? []
    const atUrl = this.#byUrl.get(`${account.signature} ${protocol} ${url}`)
    const equals = this.#bySignature.get(account.signature) ?? []
    return [...(atUrl ? [atUrl] : []), ...equals].find(
      (one) => one.change !== 'filled' && takesUrls(one) && !this.#belongsToAnother(account, one),
    )
  }

  /** The providers that may be this account from an earlier import: known by its models, or by its name and origin. */
  recognise(account: Account): PlannedProvider[] {
    const namesake = account.name === undefined ? undefined : this.#savedByName.get(account.name)
    const numbered = (namesake && this.#savedByStem.get(stemOf(namesake.provider.name))) ?? []
    const byName = [...(namesake ? [namesake] : []), ...numbered]
    return [...(this.#homes.get(account) ?? []), ...byName].filter(
      (one) => originOf(usualUrl(one.provider)) === account.origin && !this.#belongsToAnother(account, one),
    )
  }

  /** A listed provider's keys go to a saved one that waits for them, provided that this loses none of its headers. */
  fills(account: Account | ListedProvider, { provider }: PlannedProvider): boolean {
    if (!('base_urls' in account) || account.stored.key_status !== 'set' || provider.key_status !== 'missing')
      return false
    const saved = this.#destination.credentialsOf(provider)
    return saved !== undefined && includesHeaders(account.credentials.headers, saved.headers)
  }

  /** Whether the provider has every key and header of a named account. Those in unset variables do not count. */
  #covers({ provider }: PlannedProvider, { name, stored, credentials }: Account): boolean {
    if (name === undefined || (stored.key_status === 'none' && provider.key_status !== 'none')) return false
    const saved = this.#destination.credentialsOf(provider) ?? { keys: [], headers: {} }
    return (
      credentials.keys.every((key) => saved.keys.includes(key)) && includesHeaders(saved.headers, credentials.headers)
    )
  }

  /** Providers that the file keeps apart stay apart, even with equal credentials. */
  #belongsToAnother({ name }: Account, { provider }: PlannedProvider): boolean {
    return name !== undefined && provider.name !== name && this.#namesInFile.has(provider.name)
  }

  #signatureOf({ provider, source }: PlannedProvider): string | undefined {
    if (source) return source.signature
    const credentials = this.#destination.credentialsOf(provider)
    return credentials && signatureOf(originOf(usualUrl(provider)), provider.key_status, credentials)
  }

  #create(account: Account | ListedProvider, base_urls: Urls): PlannedProvider {
    const host = automaticName(usualUrl({ base_urls }))
    const name = this.#freeName(account.name ?? host, account.name !== undefined)
    if (account.name !== undefined && name !== account.name)
      this.notes.push(leftOut(account.name, fault('name', 'provider_renamed', { name })))
    const provider: Provider = {
      id: randomUUID(),
      tenant_id: this.#destination.workspace,
      name,
      preset: 'preset' in account ? account.preset : null,
      base_urls,
      ...account.stored,
      automatic: (account.price_multiplier ?? 1) === 1 && (name === host || name.replace(/-\d+$/, '') === host),
      price_multiplier: account.price_multiplier ?? 1,
      config_revision: 1,
    }
    return { provider, change: 'added', source: account }
  }

  #freeName(wanted: string, isFromFile: boolean): string {
    const isFree = (name: string): boolean =>
      !this.#taken.has(name) && (!this.#namesInFile.has(name) || (isFromFile && name === wanted))
    let name = wanted
    let count = this.#lastNumbers.get(wanted) ?? 1
    while (!isFree(name)) name = `${stemOf(wanted)}-${++count}`
    this.#lastNumbers.set(wanted, count)
    this.#taken.add(name)
    return name
  }

  #index(signature: string, one: PlannedProvider): void {
    const equals = this.#bySignature.get(signature) ?? []
    if (equals.length < MAX_TRIED && !equals.includes(one)) this.#bySignature.set(signature, [...equals, one])
    for (const [protocol, url] of Object.entries(one.provider.base_urls)) {
      const key = `${signature} ${protocol} ${url}`
      if (!this.#byUrl.has(key)) this.#byUrl.set(key, one)
    }
  }

  #addHome(account: Account, one: PlannedProvider | undefined): void {
    if (one) this.#homes.set(account, (this.#homes.get(account) ?? new Set()).add(one))
  }
}

function includesHeaders(all: Record<string, string>, some: Record<string, string>): boolean {
  return Object.entries(some).every(([name, value]) => all[name] === value)
}
