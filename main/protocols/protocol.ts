import type { JsonObject } from '#shared/json.ts'
import type { ModelRequest } from '#shared/neutral.ts'
import type { CommonOptions } from './options/common-options.ts'
import type { EmbeddingFormat } from './embeddings.ts'
import type { ModelPage } from './reading/model-page.ts'
import type { OptionTable } from './options/option.ts'
import type { ReplyBuilder } from './reading/reply-builder.ts'
import type { Remedy } from './options/remedy.ts'
import type { Face } from './serving/face.ts'
import type { SocketTransport } from './driver/socket-transport.ts'

export type Operation = 'generate' | 'stream' | 'models' | 'embeddings' | 'count'

/** Where a request goes. */
export interface Address<Options = CommonOptions> {
  base_url: string
  model: string
  options: Options
}

/** What a protocol encodes. The request is already tuned, and its history holds only this issuer's native data. */
export interface Call<Options = CommonOptions> {
  request: ModelRequest
  model: string
  options: Options
  stream: boolean
  /** The room wanted for the answer where the request sets no limit. A reasoning budget comes on top. */
  answer_tokens?: number
  /** Names, for the call log, something that the protocol had to leave out. */
  note?: (name: string) => void
}

/** Takes a whole reply or one event of a stream, of a shape that the protocol recognises. */
export type PayloadReader = (payload: JsonObject) => void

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
  encode(call: Call<Options>): JsonObject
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
  loadFace(): Promise<Face<Options>>
  /** Where these options ask for a WebSocket. */
  loadSocket?(options: Options): Promise<SocketTransport> | undefined
}
