import type { Network } from '#main/net/network.ts'
import type { CommonOptions } from '../options/common-options.ts'
import type { Address, Operation, Protocol } from '../protocol.ts'
import { requestUrl } from './request-url.ts'
import { type Authority, requestHeaders } from '../sending/headers.ts'
import { issuerOf } from '../sending/issuer.ts'

/** A model with one of its keys in the clear. It works out once what all of its requests have in common. */
export class Endpoint {
  readonly protocol: Protocol
  readonly network: Network
  readonly model: string
  readonly options: CommonOptions
  /** The model together with this key. Signatures hold for that pair alone. */
  readonly issuer: string
  readonly #address: Address
  readonly #authority: Authority
  readonly #headers: Readonly<Record<string, string>>
  readonly #secrets: readonly string[]
  readonly #urls: Partial<Record<Operation, URL>> = {}

  constructor(protocol: Protocol, address: Address, authority: Authority, network: Network) {
    this.protocol = protocol
    this.network = network
    this.model = address.model
    this.options = address.options
    this.issuer = issuerOf(protocol, address, authority.key)
    this.#address = address
    this.#authority = authority
    this.#headers = requestHeaders(protocol, address.options, authority)
    this.#secrets = secretsOf(address, authority)
  }

  get hasCredentials(): boolean {
    return this.#authority.key !== undefined || Object.keys(this.#authority.headers).length > 0
  }

  /** What must never be shown or stored. */
  get secrets(): readonly string[] {
    return this.#secrets
  }

  /** Shared by every request, so not to be changed. */
  url(operation: Operation): URL {
    return (this.#urls[operation] ??= requestUrl(this.protocol, this.#address, operation))
  }

  /** `passed` are a gateway client's own. */
  headers(passed?: Record<string, string>): Readonly<Record<string, string>> {
    return passed ? requestHeaders(this.protocol, this.options, this.#authority, passed) : this.#headers
  }
}

/** A local server's key may be a letter or two, and hiding those would garble every word. */
function secretsOf({ base_url }: Address, { key, headers }: Authority): string[] {
  const { search, searchParams } = new URL(base_url)
  // An endpoint may quote a header's token without its scheme, or one value of the query.
  const parts = [...Object.values(headers).flatMap((value) => value.split(' ')), ...searchParams.values()]
  const wholes = [key ?? '', ...Object.values(headers), search.slice(1)]
  return [...wholes.filter(({ length }) => length > 3), ...parts.filter(({ length }) => length > 11)]
}
