import { once } from 'node:events'
import type { Server } from 'node:http'
import type { Dispatcher } from '#main/client/dispatcher.ts'
import type { Endpoints } from '#main/client/endpoints.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Models } from '#main/models/models.ts'
import type { Routes } from '#main/models/routes.ts'
import { portOf } from '#main/net/address.ts'
import { listen, listenOnLoopback } from '#main/net/listen.ts'
import type { Platform } from '#main/platform.ts'
import { PROTOCOLS } from '#main/protocols/table.ts'
import type { Vault } from '#main/secrets/vault.ts'
import { isOwnHost } from './addresses.ts'
import type { Capture } from './capture/capture.ts'
import { Continuity } from './continuity/continuity.ts'
import { type ServedProtocol, RequestHandler, type RequestHandlerParts } from './request-handler.ts'
import { SignatureIssuers } from './signatures.ts'
import { StoredResponses } from './stored/stored-responses.ts'

// An import would read every export, and `WebSocket` loads Node's whole HTTP client, which `run` would wait for.
const { createServer } = process.getBuiltinModule('node:http')

/** Longer than any client keeps an idle connection, so that we never close one just as a client reuses it. */
const KEEP_ALIVE_MS = 120_000
const REVOCATION_CHECK_MS = 250

export interface GatewayParts extends Pick<RequestHandlerParts, 'authenticate' | 'namesOrigin'> {
  dispatcher: Dispatcher
  endpoints: Endpoints
  models: Models
  routes: Routes
  vault: Vault
  platform: Platform
  log: Logger
  /** Unset where no call is ever captured. */
  capture?: () => Promise<Capture>
}

export interface RunningGateway {
  url: string
  /** Where it listens beside loopback. */
  readonly extra: { address: string; url: string } | undefined
  /** Listens on this address too, at the same port, in place of any earlier one. Loopback is not disturbed. */
  listenAlsoOn(address: string | null): Promise<void>
  /** Aborts the calls in flight, and waits until they are logged. */
  close(): Promise<void>
}

export async function startGateway(parts: GatewayParts, port: number): Promise<RunningGateway> {
  const { dispatcher, endpoints, models, routes, log } = parts
  const protocols = await Promise.all(
    PROTOCOLS.map(async (protocol) => ({ api_protocol: protocol.id, adapter: await protocol.loadAdapter() })),
  )
  const continuity = new Continuity(parts)
  const stored = new StoredResponses(parts)
  let extra: { address: string; url: string; server: Server } | undefined
  const handler = new RequestHandler({
    protocols: protocols as [ServedProtocol, ...ServedProtocol[]],
    services: {
      dispatcher,
      endpoints,
      models,
      routes,
      continuity,
      stored,
      signatures: new SignatureIssuers(),
    },
    log,
    authenticate: (secret) => parts.authenticate(secret),
    namesOrigin: parts.namesOrigin,
    capture: await parts.capture?.(),
    isOwnHost: (host) => isOwnHost(host, extra?.address ?? null),
  })
  const inFlight = new Set<Promise<unknown>>()
  const newServer = (): Server =>
    createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
      const work: Promise<unknown> = handler.receive(request, response).then(
        () => inFlight.delete(work),
        () => inFlight.delete(work) && response.destroy(),
      )
      inFlight.add(work)
    })
  const loopback = newServer()
  const url = await listenOnLoopback(loopback, port)
  // A store that cannot be read just now revokes nothing.
  const revocations = setInterval(() => void handler.disconnectRevoked().catch(() => {}), REVOCATION_CHECK_MS).unref()
  return {
    url,
    get extra() {
      return extra
    },
    async listenAlsoOn(address) {
      if (address === (extra?.address ?? null)) return
      await stop(extra?.server)
      extra = undefined
      const server = newServer()
      if (address !== null) extra = { address, server, url: await listen(server, address, portOf(new URL(url))) }
    },
    async close() {
      clearInterval(revocations)
      await Promise.all([stop(loopback), stop(extra?.server), ...inFlight])
      continuity.close()
      await stored.close()
    },
  }
}

async function stop(server: Server | undefined): Promise<void> {
  server?.close().closeAllConnections()
  if (server) await once(server, 'close')
}
