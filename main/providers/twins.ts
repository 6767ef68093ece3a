// Before providers, each model had its own encrypted copy of its keys. Only the master key shows which copies are equal.
import type { Vault } from '#main/secrets/vault.ts'
import type { Db, Provider } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import {
  markTwinsCompared,
  mergeProviders,
  originOf,
  possibleTwins,
  saveProvider,
  usualUrl,
} from '#main/store/tables/providers.ts'
import { ModelbayError } from '#shared/errors.ts'

/** Merges the migrated providers that are the same account. False where there were none to compare. */
export async function mergeTwins(store: Store, vault: Vault): Promise<boolean> {
  const secrets = new Map<string | null, string>()
  for (const { sealed_credentials } of await store.read(possibleTwins))
    secrets.set(sealed_credentials, await comparable(vault, sealed_credentials))
  if (secrets.size === 0) return false

  await store.write(async (db) => {
    // Read again under the lock. One that has been edited since is the user's own, and stays as it is.
    const candidates = (await possibleTwins(db)).filter(
      ({ automatic, sealed_credentials }) => automatic && secrets.has(sealed_credentials),
    )
    const hosts = Map.groupBy(candidates, ({ tenant_id, base_urls }) =>
      JSON.stringify([tenant_id, originOf(usualUrl({ base_urls }))]),
    )
    for (const atHost of hosts.values()) await mergeAtHost(db, atHost, secrets)
    await markTwinsCompared(db)
  })
  return true
}

/** The providers that remain take the first of the names, so that `host` and `host-13` become `host` and `host-2`. */
async function mergeAtHost(db: Db, providers: Provider[], secrets: Map<string | null, string>): Promise<void> {
  const inOrder = providers.toSorted((a, b) => a.name.length - b.name.length)
  const accounts = Map.groupBy(inOrder, (one) => `${one.key_status} ${secrets.get(one.sealed_credentials)}`)
  const remaining: Provider[] = []
  for (const twins of accounts.values()) {
    const kept: Provider[] = []
    for (const twin of twins) {
      const at = kept.findIndex((other) => agreeOnUrls(other, twin))
      if (kept[at]) kept[at] = await mergeProviders(db, kept[at], twin)
      else kept.push(twin)
    }
    remaining.push(...kept)
  }
  const byId = new Map(remaining.map((one) => [one.id, one]))
  for (const [at, one] of inOrder.flatMap(({ id }) => byId.get(id) ?? []).entries()) {
    const name = inOrder[at]?.name ?? one.name
    if (name !== one.name) await saveProvider(db, { ...one, name })
  }
}

/** Damaged credentials equal no others. Throws if the master key is unavailable, so that the merge is tried later. */
async function comparable(vault: Vault, sealed: string | null): Promise<string> {
  try {
    const { keys, headers } = await vault.open(sealed)
    return JSON.stringify([keys, Object.entries(headers).toSorted(([a], [b]) => a.localeCompare(b))])
  } catch (error) {
    if (error instanceof ModelbayError && error.details.reason === 'credentials_damaged') return String(sealed)
    throw error
  }
}

function agreeOnUrls(one: Provider, other: Provider): boolean {
  return Object.entries(other.base_urls).every(([api_protocol, url]) => (one.base_urls[api_protocol] ?? url) === url)
}
