import { once } from 'node:events'
import { createServer } from 'node:http'
import QuickLRU from 'quick-lru'
import type { Dispatcher } from '#main/client/dispatcher.ts'
import type { Endpoints } from '#main/client/endpoints.ts'
import type { Logger } from '#main/log/logger.ts'
import type { Models } from '#main/models/models.ts'
import type { Routes } from '#main/models/routes.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import type { Platform } from '#main/platform.ts'
import { PROTOCOLS } from '#main/protocols/table.ts'
import type { Vault } from '#main/secrets/vault.ts'
import { Continuity } from './continuity/continuity.ts'
import { type ServedProtocol, RequestHandler, type RequestHandlerParts } from './request-handler.ts'
import { SignatureIssuers } from './signatures.ts'

/** Longer than any client keeps an idle connection, so that we never close one just as a client reuses it. */
const KEEP_ALIVE_MS = 120_000
const REVOCATION_CHECK_MS = 250

export interface GatewayParts extends Pick<RequestHandlerParts, 'authenticate'> {
  dispatcher: Dispatcher
  endpoints: Endpoints
  models: Models
  routes: Routes
  vault: Vault
  platform: Platform
  log: Logger
}

export interface RunningGateway {
  url: string
  /** Aborts the calls in flight, and waits until they are logged. */
  close(): Promise<void>
}

export async function startGateway(parts: GatewayParts, port: number): Promise<RunningGateway> {
  const { dispatcher, endpoints, models, routes, log } = parts
  const protocols = await Promise.all(
    PROTOCOLS.map(async (protocol) => ({ api_protocol: protocol.id, adapter: await protocol.loadAdapter() })),
  )
  const continuity = new Continuity(parts)
  const handler = new RequestHandler({
    protocols: protocols as [ServedProtocol, ...ServedProtocol[]],
    services: {
      dispatcher,
      endpoints,
      continuity,
      signatures: new SignatureIssuers(),
      mendCache: new QuickLRU({ maxSize: 1000 }),
    },
    log,
    authenticate: (secret) => parts.authenticate(secret),
    async namesInService(workspace) {
      const own = await models.list(workspace)
      const serving = [...own, ...(await routes.list(workspace))].filter(({ in_service }) => in_service)
      return [...(serving.some(({ is_default }) => is_default) ? ['default'] : []), ...serving.map(({ name }) => name)]
    },
  })
  const inFlight = new Set<Promise<unknown>>()
  const server = createServer({ keepAliveTimeout: KEEP_ALIVE_MS }, (request, response) => {
    const work: Promise<unknown> = handler.receive(request, response).then(
      () => inFlight.delete(work),
      () => inFlight.delete(work) && response.destroy(),
    )
    inFlight.add(work)
  })
  const url = await listenOnLoopback(server, port)
  // A store that cannot be read just now revokes nothing.
  const revocations = setInterval(() => void handler.disconnectRevoked().catch(() => {}), REVOCATION_CHECK_MS).unref()
  return {
    url,
    async close() {
      clearInterval(revocations)
      server.close().closeAllConnections()
      await Promise.all([once(server, 'close'), ...inFlight])
      continuity.close()
    },
  }
}
