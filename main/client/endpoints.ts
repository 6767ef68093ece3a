import type { ModelSnapshot } from '#main/models/resolver.ts'
import type { Network } from '#main/net/network.ts'
import type { Endpoint } from '#main/protocols/exchange.ts'
import { issuerOf } from '#main/protocols/sending/issuer.ts'
import { protocolOf } from '#main/protocols/table.ts'
import type { Vault } from '#main/secrets/vault.ts'

export interface EndpointParts {
  vault: Vault
  network: () => Promise<Network>
  /** Where a Base URL really is, which differs only for the demo. */
  locate: (base_url: string) => string | Promise<string>
}

/** The one place where a snapshot's keys are opened. */
export class Endpoints {
  readonly #parts: EndpointParts

  constructor(parts: EndpointParts) {
    this.#parts = parts
  }

  /** The model as a driver needs it, with the key at `position` in its pool. */
  async open(snapshot: ModelSnapshot, position = 0): Promise<Endpoint> {
    const { vault, network, locate } = this.#parts
    const { keys, headers } = await vault.open(snapshot.sealed_credentials)
    return {
      protocol: protocolOf(snapshot.api_protocol),
      network: await network(),
      base_url: await locate(snapshot.base_url),
      model: snapshot.model,
      options: snapshot.options,
      key: keys[position],
      headers,
    }
  }

  /** The position of the key under which this model is `issuer`, if there is one. */
  async keyOf(snapshot: ModelSnapshot, issuer: string): Promise<number | undefined> {
    for (let position = 0; position < snapshot.key_count; position++) {
      const endpoint = await this.open(snapshot, position)
      if (issuerOf(endpoint.protocol, endpoint, endpoint.key) === issuer) return position
    }
    return undefined
  }
}
