import type { HttpReply, HttpRequest, Network } from '#main/net/network.ts'
import type { JsonObject } from '#shared/json.ts'

/**
 * Sends a request over a socket, and gives the reply as HTTP would have, so that the same reader serves both.
 * Gives nothing where the socket failed before any output, and HTTP should be used.
 */
export type SocketTransport = (
  network: Network,
  request: HttpRequest,
  body: JsonObject,
) => Promise<HttpReply | undefined>
