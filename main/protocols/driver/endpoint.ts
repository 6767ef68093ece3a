import { hash } from 'node:crypto'
import type { Network } from '#main/net/network.ts'
import type { JsonObject } from '#shared/json.ts'
import type { CommonOptions } from '../options/common-options.ts'
import type { Protocol } from '../protocol.ts'
import type { Address, Operation } from '../sending/request-format.ts'
import { requestUrl } from './request-url.ts'

/** A model with one of its keys, decrypted. Its URLs and headers are computed once, for all of its requests. */
export class Endpoint {
  readonly protocol: Protocol
  readonly network: Network
  readonly model: string
  readonly options: CommonOptions
  /** Identifies this model with this key. Reasoning signatures are valid only for the pair that issued them. */
  readonly issuer: string
  /** Identifies this key at this Base URL. What the endpoint stores is there for all of the account's models. */
  readonly account: string
  /** The values to hide in errors and logs. */
  readonly secrets: readonly string[]
  readonly hasCredentials: boolean
  readonly #address: Address
  readonly #credentials: Credentials
  readonly #headers: Readonly<Record<string, string>>
  readonly #urls: Partial<Record<Operation, URL>> = {}

  constructor(protocol: Protocol, address: Address, credentials: Credentials, network: Network) {
    this.protocol = protocol
    this.network = network
    this.model = address.model
    this.options = address.options
    this.issuer = issuerOf(protocol, address, credentials.key)
    this.account = digest(address.base_url, credentials.key)
    this.#address = address
    this.#credentials = credentials
    this.#headers = requestHeaders(protocol, address.options, credentials)
    this.secrets = secretsOf(address, credentials)
    this.hasCredentials = credentials.key !== undefined || Object.keys(credentials.headers).length > 0
  }

  /** The URL is cached, so callers must not mutate it. */
  url(operation: Operation): URL {
    return (this.#urls[operation] ??= requestUrl(this.protocol, this.#address, operation))
  }

  /** `passed` holds the headers that are forwarded from a gateway client. */
  headers(passed?: Record<string, string>): Readonly<Record<string, string>> {
    return passed ? requestHeaders(this.protocol, this.options, this.#credentials, passed) : this.#headers
  }
}

/** Very short values are skipped: a local server's key may be one letter, and hiding it would garble every message. */
function secretsOf({ base_url }: Address, { key, headers }: Credentials): string[] {
  const { search, searchParams } = new URL(base_url)
  // An endpoint may quote a header's token without its scheme, or one value of the query.
  const parts = [...Object.values(headers).flatMap((value) => value.split(' ')), ...searchParams.values()]
  const wholes = [key ?? '', ...Object.values(headers), search.slice(1)]
  return [...wholes.filter(({ length }) => length > 3), ...parts.filter(({ length }) => length > 11)]
}

export interface Credentials {
  key: string | undefined
  headers: Readonly<Record<string, string>>
}

/** All of a request's headers, in lower case. The model's custom headers override the others. */
export function requestHeaders(
  protocol: Protocol,
  options: CommonOptions,
  { key, headers: custom }: Credentials,
  passed: Record<string, string> = {},
): Record<string, string> {
  const headers: Record<string, string> = { 'content-type': 'application/json', ...passed }
  for (const [name, { header, is_list, default: fallback }] of Object.entries(protocol.options)) {
    const value = header && ((options as JsonObject)[name] ?? fallback)
    if (!header || typeof value !== 'string') continue
    const clients = passed[header]
    headers[header] = clients && is_list ? `${clients},${value}` : (clients ?? value)
  }
  if (key !== undefined) {
    for (const name of keyHeaders(protocol, options)) headers[name] = name === 'authorization' ? `Bearer ${key}` : key
  }
  for (const [name, value] of Object.entries(custom)) headers[name.toLowerCase()] = value
  return headers
}

function keyHeaders({ request: { key_header } }: Protocol, { auth_header = 'native' }: CommonOptions): string[] {
  return {
    native: [key_header],
    bearer: ['authorization'],
    both: [key_header, 'authorization'],
    'api-key': ['api-key'],
  }[auth_header]
}

const digest = (...parts: unknown[]): string => hash('sha256', JSON.stringify(parts), 'hex').slice(0, 12)

/** Two hashes, as `model.key`. */
function issuerOf(protocol: Protocol, { base_url, model }: Address, key: string | undefined): string {
  const endpoint = digest(protocol.id, base_url, model)
  return `${endpoint}.${digest(endpoint, key)}`
}
