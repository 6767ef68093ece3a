import type { Logger } from '#main/log/logger.ts'
import type { Platform } from '#main/platform.ts'
import type { Endpoint } from '#main/protocols/driver/endpoint.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Lookup, LookupResult, NewResponse, Owner } from '#main/store/responses/types.ts'
import { WorkerThread } from '#main/worker/worker-thread.ts'
import type { Grant } from '../tokens.ts'

/** An agent's turns can be minutes apart. */
const THREAD_IDLE_MS = 600_000
/** How long the end of a reply waits for its turn to be written, so that another process finds it too. */
const REPLY_WAIT_MS = 500
const CLOSE_WAIT_MS = 3000

interface StoredResponsesParts {
  vault: Vault
  platform: Platform
  log: Logger
}

/** Reads and writes the file of stored responses. Hashing, encrypting and SQL all run on a thread of their own. */
export class StoredResponses {
  /** Those that have refused to take references at all. They get whole histories. */
  readonly statelessEndpoints = new WeakSet<Endpoint>()

  readonly #vault: Vault
  readonly #log: Logger
  readonly #worker: WorkerThread
  /** Each write under way, with its token's id. */
  readonly #writing = new Map<Promise<unknown>, string>()
  #isClosed = false

  constructor({ vault, platform, log }: StoredResponsesParts) {
    this.#vault = vault
    this.#log = log
    this.#worker = new WorkerThread(platform, undefined, undefined, THREAD_IDLE_MS)
  }

  /** Never rejects, since the reply is good without it. A slow write goes on after this has resolved. */
  keep(grant: Grant, response: NewResponse): Promise<void> {
    const writing: Promise<unknown> = this.#owner(grant, response.copy !== undefined)
      .then((owner) => (this.#isClosed ? undefined : this.#worker.run('responses', 'keep', { owner, response })))
      .catch((error: unknown) => this.#log.warn({ error }, 'A response could not be stored'))
      .finally(() => this.#writing.delete(writing))
    this.#writing.set(writing, grant.id)
    return waitUpTo(REPLY_WAIT_MS, writing)
  }

  async find(grant: Grant, lookup: Lookup): Promise<LookupResult> {
    await this.#written(grant)
    const owner = await this.#owner(grant, lookup.max_size !== undefined)
    return this.#worker.run('responses', 'find', { owner, lookup })
  }

  async deleteCopy(grant: Grant, id: string): Promise<void> {
    await this.#written(grant)
    return this.#worker.run('responses', 'deleteCopy', { owner: await this.#owner(grant, false), id })
  }

  /** Never rejects: after a failure the response is still unsettled, for the next request to take. */
  async takeUnsettled(grant: Grant, id: string): Promise<number | undefined> {
    await this.#written(grant)
    const owner = await this.#owner(grant, false)
    return this.#worker.run('responses', 'takeUnsettled', { owner, id }).catch((error: unknown) => {
      this.#log.warn({ error }, 'A background response could not be priced')
      return undefined
    })
  }

  async close(): Promise<void> {
    await waitUpTo(CLOSE_WAIT_MS, Promise.all(this.#writing.keys()))
    this.#isClosed = true
    await this.#worker.close()
  }

  #written({ id }: Grant): Promise<unknown> {
    return Promise.all([...this.#writing].flatMap(([writing, token]) => (token === id ? [writing] : [])))
  }

  /** Without the master key, it is still known whose a response is, and which endpoint has it. */
  async #owner({ id }: Grant, needsKey: boolean): Promise<Owner> {
    if (!needsKey) return { token_id: id, key: undefined }
    const key = await this.#vault.keyFor('stored responses').catch((error: unknown) => {
      this.#log.warn({ error }, 'Stored responses cannot be encrypted or read without the master key')
      return undefined
    })
    return { token_id: id, key }
  }
}

function waitUpTo(ms: number, work: Promise<unknown>): Promise<void> {
  return new Promise((resolve) => {
    const timer = setTimeout(resolve, ms)
    void work.finally(() => resolve(clearTimeout(timer)))
  })
}
