import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Network } from '#main/net/network.ts'
import { Endpoint } from '#main/protocols/driver/endpoint.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { Vault } from '#main/secrets/vault.ts'

export interface EndpointParts {
  vault: Vault
  network: () => Promise<Network>
  /** Maps a Base URL to its real address. Only the demo's differs. */
  locate: (base_url: string) => string | Promise<string>
}

/** The only place where a snapshot's keys are decrypted. They are cached for as long as the snapshot is in use. */
export class Endpoints {
  readonly #parts: EndpointParts
  readonly #opened = new WeakMap<ModelSnapshot, Endpoint[]>()

  constructor(parts: EndpointParts) {
    this.#parts = parts
  }

  /** The model as a driver needs it, with the key at `position` in its pool. */
  async open(snapshot: ModelSnapshot, position = 0): Promise<Endpoint> {
    const endpoint = (this.#opened.get(snapshot) ?? (await this.#openAll(snapshot)))[position]
    if (!endpoint) throw new Error('The pool has no key at that position')
    return endpoint
  }

  /** The position of the key that belongs to `issuer`, or -1. */
  async keyOf(snapshot: ModelSnapshot, issuer: string): Promise<number> {
    const endpoints = this.#opened.get(snapshot) ?? (await this.#openAll(snapshot))
    return endpoints.findIndex((endpoint) => endpoint.issuer === issuer)
  }

  /** The model with the key that belongs to `account`, if it has that key. */
  async ofAccount(snapshot: ModelSnapshot, account: string): Promise<Endpoint | undefined> {
    const endpoints = this.#opened.get(snapshot) ?? (await this.#openAll(snapshot))
    return endpoints.find((endpoint) => endpoint.account === account)
  }

  /** Every key and header value of a model that has been opened. */
  secretsOf(snapshot: ModelSnapshot): string[] {
    return [...new Set(this.#opened.get(snapshot)?.flatMap(({ secrets }) => secrets))]
  }

  async #openAll(snapshot: ModelSnapshot): Promise<Endpoint[]> {
    const { vault, locate } = this.#parts
    const { keys, headers } = await vault.open(snapshot.sealed_credentials)
    const protocol = protocolOf(snapshot.api_protocol)
    const address = { base_url: await locate(snapshot.base_url), model: snapshot.model, options: snapshot.options }
    const network = await this.#parts.network()
    const endpoints = (keys.length > 0 ? keys : [undefined]).map(
      (key) => new Endpoint(protocol, address, { key, headers }, network),
    )
    this.#opened.set(snapshot, endpoints)
    return endpoints
  }
}
