import type { Endpoints } from '#main/client/endpoints.ts'
import type { TaskTracker } from '#main/client/task-tracker.ts'
import { draftOnProvider } from '#main/models/draft.ts'
import type { Resolver } from '#main/models/resolver.ts'
import { fetchDocument } from '#main/protocols/driver/documents.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { Store } from '#main/store/store.ts'
import { requireProvider } from '#main/store/tables/providers.ts'
import type { KeyBalance } from '#shared/balances.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import { isObject, type JsonObject } from '#shared/json.ts'
import { CONNECT_MS, LIST_PAGE_MS } from '#shared/limits.ts'
import type { ModelRef } from '#shared/models.ts'
import { type BalanceApi, balanceApiOf } from './balance-apis.ts'

const LIMITS = { connect_ms: CONNECT_MS, silence_ms: LIST_PAGE_MS, total_ms: LIST_PAGE_MS }

interface BalancesParts {
  store: Store
  resolver: Resolver
  endpoints: Endpoints
  running: TaskTracker
}

const noBalance = (): ModelbayError => new ModelbayError('PROVIDER_HAS_NO_BALANCE')

/** Asks a provider what is left on its account, only when the user wants to know. Nothing is stored. */
export class Balances {
  readonly #parts: BalancesParts

  constructor(parts: BalancesParts) {
    this.#parts = parts
  }

  read(workspace: string, ref: ModelRef, stop?: AbortSignal): Promise<KeyBalance[]> {
    const { store, running, resolver, endpoints } = this.#parts
    return running.track(stop, async (signal) => {
      const provider = await store.read((db) => requireProvider(db, workspace, ref))
      const api = balanceApiOf(provider)
      if (!api) throw noBalance()
      // These paths want a Bearer token, whichever protocol the provider's models speak.
      const draft = { name: 'balance', model: 'balance', protocol_options: { auth_header: 'bearer' } }
      const snapshot = resolver.forDraft(draftOnProvider(provider, draft))
      const origin = new URL(snapshot.base_url)
      const read = provider.key_hints.map(async (hint, index) => ({
        position: index + 1,
        hint,
        ...(await ask(await endpoints.open(snapshot, index), api, origin, signal)),
      }))
      return Promise.all(read)
    })
  }
}

async function ask(
  endpoint: Endpoint,
  api: BalanceApi,
  origin: URL,
  signal: AbortSignal,
): Promise<Pick<KeyBalance, 'balances' | 'error'>> {
  const failures: ModelbayError[] = []
  const fetchPath = (path: string): Promise<JsonObject> =>
    fetchDocument(endpoint, { url: new URL(path, origin) }, (document) => (isObject(document) ? document : undefined), {
      limits: LIMITS,
      signal,
    }).catch((thrown: unknown) => {
      failures.push(asModelbayError(thrown))
      return {}
    })
  const balances = api.read(await Promise.all(api.paths.map(fetchPath)), origin.hostname)
  if (signal.aborted) throw new ModelbayError('MODEL_CANCELLED')
  if (balances.length > 0) return { balances, error: null }
  // A server without these paths answers with a 404 or its home page, which says nothing about the key or the Base URL.
  const failure = failures.find(({ code }) => !/NOT_FOUND|INVALID_RESPONSE|MISMATCH|INVALID_REQUEST/.test(code))
  return { balances, error: (failure ?? noBalance()).toJSON() }
}
