// Before providers, each model had its own encrypted copy of its keys. Only the master key shows which copies are equal.
import type { Vault } from '#main/secrets/vault.ts'
import type { Provider } from '#main/store/schema.ts'
import type { Store } from '#main/store/store.ts'
import { markTwinsCompared, mergeProviders, originOf, possibleTwins } from '#main/store/tables/providers.ts'
import { ModelbayError } from '#shared/errors.ts'

/** Joins the migrated providers that are one account. Gives whether there was anything to look at. */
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
    const accounts = Map.groupBy(candidates, ({ tenant_id, base_urls, key_status, sealed_credentials }) =>
      JSON.stringify([
        tenant_id,
        originOf(Object.values(base_urls)[0] ?? ''),
        key_status,
        secrets.get(sealed_credentials),
      ]),
    )
    for (const twins of accounts.values()) {
      const kept: Provider[] = []
      for (const twin of twins) {
        const at = kept.findIndex((other) => agreeOnUrls(other, twin))
        if (kept[at]) kept[at] = await mergeProviders(db, kept[at], twin)
        else kept.push(twin)
      }
    }
    await markTwinsCompared(db)
  })
  return true
}

/** Damaged credentials equal no others. A master key that cannot be had is thrown, so that the work waits for it. */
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
