import { randomBytes } from 'node:crypto'
import { once } from 'node:events'
import { createServer, type IncomingMessage, type ServerResponse } from 'node:http'
import { BodyLimitPlugin, RPCHandler } from '@orpc/server/node'
import sirv from 'sirv'
import { createRouter } from '#main/api/router.ts'
import type { App } from '#main/app.ts'
import { PAGE_FOLDER, PAGE_HEADERS } from '#main/hosts/page.ts'
import { listenOnLoopback } from '#main/net/listen.ts'
import { EXCHANGE_PATH } from '#shared/files.ts'
import { RPC_SERIALIZERS } from '#shared/rpc-serializers.ts'
import { FileExchange } from './file-exchange.ts'
import { hasSecret, isFromOwnPage } from './guard.ts'

const RPC_PREFIX = '/rpc'
/** The largest request that the settings can allow, so that a message's attachments always reach the core. */
const MAX_BODY_BYTES = 64 * 1024 * 1024

export interface BrowserHost {
  /** The link to open. It holds this launch's secret. */
  url: string
  close(): Promise<void>
}

function refuse(response: ServerResponse, status: number, reason: string): void {
  response.writeHead(status, { 'content-type': 'text/plain; charset=utf-8' }).end(reason)
}

/** Serves the window to a browser. Its files hold no data and are open to all; every call, upload and download needs the secret. */
export async function startBrowserHost(app: App, port: number): Promise<BrowserHost> {
  const secret = randomBytes(32).toString('base64url')
  const rpc = new RPCHandler(createRouter(app), {
    ...RPC_SERIALIZERS,
    plugins: [new BodyLimitPlugin({ maxBodySize: MAX_BODY_BYTES })],
  })
  // `dev` looks each file up when it is asked for, so a running server outlives an upgrade of its files.
  const serveFile = sirv(PAGE_FOLDER, { dev: true, etag: true })
  const exchange = new FileExchange(app.platform.home)

  async function answer(request: IncomingMessage, response: ServerResponse): Promise<void> {
    response.setHeaders(new Map(Object.entries(PAGE_HEADERS)))
    if (!isFromOwnPage(request.headers)) return refuse(response, 403, 'Modelbay answers only its own page.')
    const isExchange = request.url?.startsWith(EXCHANGE_PATH)
    if (!isExchange && !request.url?.startsWith(`${RPC_PREFIX}/`)) return serveFile(request, response)
    if (!hasSecret(request.headers, secret)) return refuse(response, 401, 'Open the link that Modelbay printed.')
    if (isExchange) return exchange.answer(request, response)
    const { matched } = await rpc.handle(request, response, { prefix: RPC_PREFIX, context: {} })
    if (!matched) refuse(response, 404, 'No such call.')
  }

  // A large backup can take longer to arrive through a tunnel than Node's limit of five minutes.
  const server = createServer({ requestTimeout: 0 }, (request, response) => {
    answer(request, response).catch(() => {
      app.log.warn('A request to the browser host could not be answered')
      response.destroy()
    })
  })
  const url = `${await listenOnLoopback(server, port)}/?secret=${secret}`
  app.watchStore()
  return {
    url,
    async close() {
      server.close().closeAllConnections()
      await once(server, 'close')
    },
  }
}
