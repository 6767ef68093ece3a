import type { HttpReply, HttpRequest, Network } from '#main/net/network.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import type { CommonOptions } from '../options/common-options.ts'

export type Operation = 'generate' | 'stream' | 'models' | 'embeddings' | 'count'

/** Where a request goes. */
export interface Address<Options = CommonOptions> {
  base_url: string
  model: string
  options: Options
}

/** What a protocol encodes. The request is already tuned, and its history holds only this issuer's native data. */
export interface WriteContext<Options = CommonOptions> {
  request: ModelRequest
  model: string
  options: Options
  stream: boolean
  /** The room wanted for the answer where the request sets no limit. A reasoning budget comes on top. */
  answer_tokens?: number
  /** Names, for the call log, something that the protocol had to leave out. */
  note?: (name: string) => void
}

/**
 * Sends a request over a socket, and gives the reply as HTTP would have, so that the same reader serves both.
 * Gives nothing where the socket failed before any output, and HTTP should be used.
 */
export type SocketTransport = (
  network: Network,
  request: HttpRequest,
  body: JsonObject,
) => Promise<HttpReply | undefined>

/** Names, for the call log, those of these fields that the request sets and the protocol has no place for. */
export function noteUnsent({ request, note }: WriteContext<object>, fields: readonly (keyof ModelRequest)[]): void {
  for (const field of fields) if (request[field] !== undefined) note?.(field)
}
