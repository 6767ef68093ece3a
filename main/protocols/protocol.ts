import type { JsonObject } from '#shared/json.ts'
import type { EmbeddingFormat } from './embeddings.ts'
import type { CommonOptions } from './options/common-options.ts'
import type { OptionTable } from './options/option.ts'
import type { Remedy } from './options/remedies.ts'
import type { ModelPage } from './reading/document.ts'
import type { ReplyBuilder } from './reading/reply-builder.ts'
import type { PayloadReader } from './reading/reply-reader.ts'
import type { Address, WriteContext, Operation, SocketTransport } from './sending/request-format.ts'
import type { InboundAdapter } from './serving/adapter.ts'

/** A wire format, described. Nothing outside its folder branches on it. */
export interface Protocol<Options = CommonOptions> {
  id: string
  label: string
  /** One word, for use in a model's name. */
  nickname: string
  /** What the call log calls its requests. */
  request_kind: string
  example_base_url: string
  /** The version segment that a Base URL usually ends in. Unset where the protocol's own paths have one. */
  base_version?: string
  max_temperature: number
  /** The header in which the vendor takes its key; `authorization` means Bearer. */
  key_header: string
  /** Headers whose values from a gateway client and from the model's options add up. */
  list_headers?: readonly string[]
  options: OptionTable
  /** The body's fields, as dotted paths, that the product controls and `extra_body` may not set. */
  controlled_fields: readonly string[]
  /** The `data:` payload that ends a stream, where that is not a JSON event. */
  end_marker?: string
  /** The tool-call ids that an endpoint accepts. */
  toolIdPattern(options: Options): RegExp
  /** What follows the Base URL. It may have a query. */
  path(operation: Operation, address: Address<Options>): string
  encode(call: WriteContext<Options>): JsonObject
  recognises(payload: JsonObject): boolean
  createReader(reply: ReplyBuilder): PayloadReader
  /** Undefined for a document that is not a list of models. */
  readModels(document: unknown): ModelPage | undefined
  remedies: readonly Remedy<Options>[]
  embeddings?: EmbeddingFormat
  /** Where the endpoint counts tokens: the request, made from one to generate, and the count in its reply. */
  counting?: { encode(body: JsonObject, model: string): JsonObject; read(document: JsonObject): number | null }
  /** Every request must name a token limit. */
  needs_token_limit?: true
  loadAdapter(): Promise<InboundAdapter<Options>>
  /** Where these options ask for a WebSocket. */
  loadSocket?(options: Options): Promise<SocketTransport> | undefined
}
