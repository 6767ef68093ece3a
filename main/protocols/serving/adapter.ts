// A protocol's other direction: what the gateway reads from a client and sends back, through the neutral format.
import type { IncomingHttpHeaders } from 'node:http'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { JsonObject } from '#shared/json.ts'
import type { BlockEvent, ModelRequest, Reply } from '#shared/neutral.ts'
import type { CommonOptions } from '../options/common-options.ts'

export interface InboundRoute {
  operation: 'generate' | 'count' | 'embeddings' | 'models'
  /** Where the path says these. Otherwise they are the body's `model` and `stream`. */
  model?: string
  stream?: boolean
}

/** A failure as a client is told of it. */
export interface Failure {
  status: number
  code: ErrorCode
  message: string
}

/** Each method gives the text to send, which may be empty. Whichever is called first also opens the stream. */
export interface StreamWriter {
  /** A tool call's events may interleave with any other block's, and it may end only when the reply does. */
  block(event: BlockEvent): string
  end(reply: Reply): string
  fail(failure: Failure): string
  keepAlive(): string
}

/** A client's request, read, and how to answer it. `model` is the name that the client asked for. */
export interface ClientRequest {
  /** It has no reasoning and no native data: the gateway puts back what it has kept of those, by call id. */
  request: ModelRequest
  /** Names of the fields that were left out. Never their values. */
  dropped: string[]
  /** Those of them that stand for a tool which only the client's own vendor can run, such as a web search. */
  hosted_tools: string[]
  reply(reply: Reply, model: string): JsonObject
  stream(model: string): StreamWriter
}

/** The output limit where the protocol needs one and nobody has set it. A small one would cut off an agent's work. */
export const AGENT_ANSWER_TOKENS = 32_000

/** Values from a client's body, unchecked: what is not a number is left for the endpoint to refuse. */
export type RawTuning = Partial<Record<'temperature' | 'top_p' | 'max_output_tokens', unknown>>

/** The model that a request is passed on to. */
export interface ForwardTarget<Options = CommonOptions> {
  model: string
  options: Options
  stream: boolean
  /** Returns the tuning to send, given the client's. */
  fit(tuning: RawTuning): RawTuning
  /** Whether a signature is known to come from Modelbay or from another endpoint. */
  isForeign(signature: string): boolean
}

export interface InboundAdapter<Options = CommonOptions> {
  /** The path has no query. Where several faces share a path, the headers decide. */
  route(method: string, path: string, headers: IncomingHttpHeaders): InboundRoute | undefined
  /** Throws `badRequest` for a wrong shape, and for what would change the meaning and cannot be carried. */
  read(body: JsonObject): ClientRequest
  /**
   * The body for an endpoint of this same protocol: the model's id, its tuning where the client sent none, the limit
   * held to the model's, and no foreign reasoning. All else is intact, and `body` itself is not changed. Options that
   * land in a field, `extra_body` and `omit` are applied afterwards. Throws `badRequest` for a body without its turns.
   */
  forward(body: JsonObject, target: ForwardTarget<Options>): JsonObject
  /** The client's headers that go on with it, in lower case. */
  forwarded_headers: readonly string[]
  /** Global. In a stream that is passed on, it finds the frames with a stop reason, usage or the end marker. */
  frames_to_parse: RegExp
  /** For a stream that is passed on. */
  keep_alive: string
  /** The event that ends a stream that is passed on, where it has failed. */
  streamError(failure: Failure): string
  error(failure: Failure): { error: object }
  models(names: readonly string[]): JsonObject
  /** Where the protocol counts tokens: the request to generate that a request to count holds, and the answer. */
  counting?: { unwrap(body: JsonObject): JsonObject; answer(tokens: number): JsonObject }
}
