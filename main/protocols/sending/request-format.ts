import type { HttpReply, HttpRequest, Network } from '#main/net/network.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import type { CommonOptions } from '../options/common-options.ts'

/** How a protocol writes and addresses its requests. */
export interface RequestFormat<Options = CommonOptions> {
  /** The header that carries the API key. In `authorization`, the key is a Bearer token. */
  key_header: string
  /** Fields of the body, as dotted paths, that Modelbay controls and `extra_body` may not set. */
  controlled_fields: readonly string[]
  /** The tool-call ids that the vendor accepts. Others are replaced before `write` sees them. */
  tool_id_pattern: RegExp
  /** The vendor refuses a request without an output limit. */
  needs_token_limit?: true
  /** The dotted path of the stop sequences. Unset where the protocol has none. */
  stop_field?: string
  /** What follows the Base URL. It may include a query. */
  path(operation: Operation, address: Address<Options>): string
  /** Translates a neutral request into the vendor's body. */
  write(context: WriteContext<Options>): JsonObject
  /** Applies the options that reshape a body, whether `write` or a gateway client wrote it. Must not mutate `body`. */
  applyQuirks?(body: JsonObject, options: Options): JsonObject
  /** Returns a transport only if the options ask for a WebSocket. */
  loadSocket?(options: Options): Promise<SocketTransport> | undefined
}

export type Operation = 'generate' | 'stream' | 'models' | 'embeddings' | 'count'

/** Where a request goes. */
export interface Address<Options = CommonOptions> {
  base_url: string
  model: string
  options: Options
}

export interface WriteContext<Options = CommonOptions> {
  /** Already fitted to the model. Its history holds no native data from another model or key. */
  request: ModelRequest
  model: string
  options: Options
  stream: boolean
  /** Output tokens to allow for the answer if the request sets no limit. A reasoning budget is added to them. */
  answer_tokens?: number
  note?: Note
}

/** Reports something that could not be sent as the caller gave it. */
export type Note = (type: Adjustment['type'], field: string) => void

/** A difference between what the caller asked for and what was sent. It names a field, and never holds its value. */
export interface Adjustment {
  type: 'dropped' | 'lowered' | 'rewritten'
  field: string
}

/**
 * Sends a request over a socket and presents the reply as an HTTP event stream, so that one reader serves both.
 * Resolves to undefined if the socket failed before any output, and HTTP should be used instead.
 */
export type SocketTransport = (
  network: Network,
  request: HttpRequest,
  body: JsonObject,
) => Promise<HttpReply | undefined>

/** Reports each of these fields as dropped, if the request sets it. */
export function noteUnsupported(
  { request, note }: WriteContext<object>,
  fields: readonly (keyof ModelRequest)[],
): void {
  for (const field of fields) if (request[field] !== undefined) note?.('dropped', field)
}
