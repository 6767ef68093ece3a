import type { JsonObject } from '#shared/json.ts'
import type { EmbeddingFormat } from './embeddings.ts'
import type { CommonOptions } from './options/common-options.ts'
import type { OptionTable } from './options/option.ts'
import type { ModelPage } from './reading/document.ts'
import type { ReplyFormat } from './reading/reply-reader.ts'
import type { BodyFormat } from './reshaping/body-format.ts'
import type { RequestFormat } from './sending/request-format.ts'
import type { InboundAdapter } from './serving/adapter.ts'

/** Plain facts about a protocol, for the form, the command line and the call log. */
interface ProtocolDescription {
  /** Stored as a model's `api_protocol`. */
  id: string
  label: string
  /** One word, for the command line and for generated model names. */
  nickname: string
  /** What the call log calls its requests. */
  request_kind: string
  example_base_url: string
  /** The version segment that a Base URL usually ends in. Unset where the protocol's own paths have one. */
  base_version?: string
  max_temperature: number
  /** A request can ask the vendor to search the web. */
  has_web_search?: true
}

/** One LLM API, such as Anthropic Messages. Code outside its folder knows it only through this interface. */
export interface Protocol<Options = CommonOptions> extends ProtocolDescription {
  /** What a model's `protocol_options` may hold. */
  options: OptionTable
  /** How to write and address a request to an endpoint. */
  request: RequestFormat<Options>
  /** Where things are in a request's body. Loaded lazily, since only mends and a few options change a body. */
  loadBodyFormat(): Promise<BodyFormat>
  /** How to read the endpoint's reply, whole or streamed. */
  reply: ReplyFormat
  /** Reads one page of the endpoint's model list. Returns undefined for any other document. */
  readModels(document: unknown): ModelPage | undefined
  /** Unset where the protocol has no embeddings. */
  embeddings?: EmbeddingFormat
  /** Unset where the protocol cannot count tokens. */
  counting?: TokenCountFormat
  /** How to serve gateway clients that speak this protocol. Loaded lazily, since most commands serve none. */
  loadAdapter(): Promise<InboundAdapter<Options>>
}

interface TokenCountFormat {
  /** Turns the body of a request to generate into the body of a request to count its tokens. */
  write(body: JsonObject, model: string): JsonObject
  read(document: JsonObject): number | null
}
