import { createHmac, randomBytes } from 'node:crypto'
import { stat } from 'node:fs/promises'
import type { Changes } from '#main/events/changes.ts'
import type { Job, JobOptions } from '#main/jobs/jobs.ts'
import { hintOf } from '#main/models/credentials.ts'
import type { Models } from '#main/models/models.ts'
import type { Network } from '#main/net/network.ts'
import type { Platform } from '#main/platform.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Store } from '#main/store/store.ts'
import { listModels } from '#main/store/tables/model-configs.ts'
import { listProviders } from '#main/store/tables/providers.ts'
import { listRoutes } from '#main/store/tables/routes.ts'
import { requireWorkspace } from '#main/store/tables/workspaces.ts'
import { fault, hostOf, leftOut } from '#main/transfer/contents.ts'
import { SOURCES } from '#main/transfer/tools/sources.ts'
import type { BulkTests } from '#main/verification/bulk-tests.ts'
import type { WorkerThread } from '#main/worker/worker-thread.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { Found, FoundAccount, FoundImport } from '#shared/finder.ts'
import type { TestSummary } from '#shared/jobs.ts'
import { CONNECT_MS, LIST_PAGE_MS } from '#shared/limits.ts'
import type { LeftOut } from '#shared/transfer.ts'
import { type Account, isRedirected, joinAccounts, modelsOf, needsTest, type Saved, stateOf } from './accounts.ts'
import { additionsFor } from './additions.ts'
import { chooseHosted } from './choose-models.ts'
import { askServers, readList } from './servers.ts'
import type { Discovery, Discoveries } from './discovery.ts'
import { readKeyVariables } from './variables.ts'

interface FinderParts {
  store: Store
  vault: Vault
  changes: Changes
  platform: Platform
  worker: WorkerThread
  network: Network
  models: Models
  bulkTests: BulkTests
  isOwnGateway: (url: URL) => Promise<boolean>
}

interface ImportOptions extends JobOptions {
  /** The user has seen where each key goes. Without that, nothing is sent, and so nothing is tested. */
  may_send: boolean
}

/** Finds the models that this computer has already. It keeps no results, so an import searches again. */
export class Finder {
  readonly #parts: FinderParts
  /**
   * An account's id is derived from its API keys. A secret goes into it too, so that an id cannot confirm a guessed
   * key.
   */
  readonly #idKey = randomBytes(32)

  constructor(parts: FinderParts) {
    this.#parts = parts
  }

  async find(workspace: string, signal = new AbortController().signal): Promise<Found> {
    const { accounts, skipped, notes } = await this.#search(workspace, signal)
    return { accounts: accounts.map((account) => this.#describe(account)), skipped, notes }
  }

  /** Refuses if a key or a host is no longer the one that `find` showed. */
  async import(
    workspace: string,
    ids: readonly string[],
    { may_send, ...options }: ImportOptions,
  ): Promise<FoundImport & Partial<Pick<Job<TestSummary>, 'ended'>>> {
    const { store, worker, changes, models, bulkTests } = this.#parts
    const { signal = new AbortController().signal } = options
    const found = (await this.#search(workspace, signal)).accounts.filter((one) => ids.includes(this.#idOf(one)))
    if (found.length < new Set(ids).size) throw fault('ids', 'found_changed')

    const skipped: LeftOut[] = []
    for (const { name, first } of found.filter((account) => !may_send && modelsOf(account).length === 0))
      skipped.push(leftOut(name, fault('models', 'found_not_listed', { host: hostOf(first.connection.base_url) })))
    const unnamed = found.filter((account) => may_send && modelsOf(account).length === 0)
    await Promise.all(
      unnamed.map(({ name, first }) =>
        this.#chooseFromList(first, signal).catch((error: unknown) => void skipped.push(leftOut(name, error))),
      ),
    )

    const named = await store.read(async (db) => [
      ...(await listModels(db, workspace)),
      ...(await listRoutes(db, workspace)),
    ])
    const has_default = named.some(({ is_default }) => is_default)
    const additions = additionsFor(found, { names: named.map(({ name }) => name), has_default }, may_send)
    if (additions.models.length === 0) return { added: [], skipped, job: null }
    const report = await worker.run('finder', 'add', { ...additions, workspace }, { signal })
    changes.announce('models')
    skipped.push(...report.skipped.filter(({ error }) => !/^(?:already_here|model_differs)$/.test(error.reason ?? '')))

    const added = report.models.map(({ name }) => name)
    const kept = found.flatMap(modelsOf).flatMap(({ saved }) => saved?.name ?? [])
    const byName = new Map((await models.list(workspace)).map((model) => [model.name, model]))
    const imported = [...new Set([...kept, ...added])].flatMap((name) => byName.get(name) ?? [])
    for (const { listed, connection } of found.flatMap(({ discoveries }) => discoveries)) {
      const example = listed && imported.find(({ base_url }) => base_url === connection.base_url)
      if (example) await (await models.draftForListing(workspace, { id: example.id }, {})).saveFacts(listed)
    }
    const untested = imported.filter(needsTest)
    if (!may_send || untested.length === 0) return { added, skipped, job: null }
    const { view, ended } = bulkTests.testMany(workspace, untested, { ...options, enable: true })
    return { added, skipped, job: view, ended }
  }

  async #search(workspace: string, signal: AbortSignal): Promise<Omit<Found, 'accounts'> & { accounts: Account[] }> {
    const { store, platform, network, isOwnGateway } = this.#parts
    await store.read((db) => requireWorkspace(db, workspace))
    const variables = readKeyVariables(platform.env)
    const [files, servers] = await Promise.all([
      this.#readFiles(workspace, signal),
      askServers(platform.env, network, signal),
    ])
    if (signal.aborted) throw new ModelbayError('MODEL_CANCELLED')

    const sources = [...files, variables]
    const skipped = sources.flatMap((source) => source.skipped)
    const allowed: Discovery[] = []
    for (const discovery of [...sources.flatMap(({ discoveries }) => discoveries), ...servers]) {
      const isGateway = await isOwnGateway(new URL(discovery.connection.base_url))
      const reason = isGateway
        ? 'tool_uses_modelbay'
        : isRedirected(discovery, variables.redirected) && 'found_redirected'
      if (reason) skipped.push(leftOut(discovery.source.title, fault('', reason)))
      else allowed.push(discovery)
    }
    const accounts = joinAccounts(allowed, await this.#readSaved(workspace, allowed))
    return { accounts, skipped, notes: sources.flatMap(({ notes }) => notes) }
  }

  /** Only the environment says where the user's home is, so a core that is given none reads no file. */
  async #readFiles(workspace: string, signal: AbortSignal): Promise<Discoveries[]> {
    const { platform, worker } = this.#parts
    const home = platform.env[process.platform === 'win32' ? 'USERPROFILE' : 'HOME']
    const read = (home ? SOURCES : []).map(async (tool): Promise<Discoveries[]> => {
      const path = await firstFile(tool.paths(home ?? '', platform.env))
      if (!path) return []
      try {
        const source = { kind: 'file', title: tool.title, path } as const
        const found = await worker.run('finder', 'readTool', { workspace, source }, { signal })
        const fromTool = (one: LeftOut): LeftOut => ({
          ...one,
          name: one.name === tool.id ? tool.title : `${tool.title}: ${one.name}`,
        })
        return [{ ...found, skipped: found.skipped.map(fromTool) }]
      } catch (error) {
        const { code, details } = asModelbayError(error)
        // Its field would be `path`, which the user has not given.
        const skipped = [leftOut(path, new ModelbayError(code, { ...details, field: undefined }))]
        return [{ discoveries: [], skipped, notes: [] }]
      }
    })
    return (await Promise.all(read)).flat()
  }

  /** Opens only the keys that end like one that was found, since a keychain may ask the user each time. */
  async #readSaved(workspace: string, discoveries: Discovery[]): Promise<Saved[]> {
    const { store, vault } = this.#parts
    if (discoveries.length === 0) return []
    const hints = new Set(discoveries.flatMap(({ credentials }) => credentials.keys.map(hintOf)))
    const [providers, models] = await store.read(
      async (db) => [await listProviders(db, workspace), await listModels(db, workspace)] as const,
    )
    const byProvider = Map.groupBy(models, ({ provider_id }) => provider_id)
    const saved = providers.map(async ({ id, name, base_urls, key_status, key_hints, sealed_credentials }) => {
      const mayMatch = key_hints.some((hint) => hints.has(hint))
      const opened = mayMatch ? await vault.open(sealed_credentials).catch(() => undefined) : undefined
      return {
        name,
        urls: Object.values(base_urls),
        key_status,
        keys: opened?.keys ?? [],
        models: byProvider.get(id) ?? [],
      }
    })
    return Promise.all(saved)
  }

  async #chooseFromList(discovery: Discovery, signal: AbortSignal): Promise<void> {
    const limits = { connect_ms: CONNECT_MS, silence_ms: LIST_PAGE_MS, total_ms: LIST_PAGE_MS }
    discovery.listed = await readList(discovery, this.#parts.network, { limits, signal })
    const ids = chooseHosted(discovery.listed.map(({ id }) => id))
    if (ids.length === 0) throw fault('models', 'found_no_chat_model')
    discovery.models = ids.map((model) => ({ ...discovery.connection, name: model, model }))
  }

  #idOf({ first: { connection, credentials, key_status }, name }: Account): string {
    const identity = [new URL(connection.base_url).origin, credentials, key_status === 'missing' && name]
    return createHmac('sha256', this.#idKey).update(JSON.stringify(identity)).digest('base64url')
  }

  #describe(account: Account): FoundAccount {
    const { name, discoveries, first } = account
    const state = stateOf(account)
    return {
      id: this.#idOf(account),
      name,
      sources: [...new Map(discoveries.map(({ source }) => [source.title, source])).values()],
      host: hostOf(first.connection.base_url),
      key_status: first.key_status,
      key_hints: first.credentials.keys.map(hintOf),
      variables: [...new Set(discoveries.flatMap(({ variables }) => variables))],
      models: modelsOf(account).map(({ model }) => model.model),
      state,
      suggested: state !== 'here' && first.key_status !== 'missing' && first.guess !== 'other',
    }
  }
}

/** A pipe or a folder in a file's place is passed over, since reading it may never end. */
async function firstFile(paths: string[]): Promise<string | undefined> {
  for (const path of paths) if ((await stat(path).catch(() => undefined))?.isFile()) return path
  return undefined
}
