// The server side of a protocol: how the gateway reads a client's request and writes the answer.
import type { IncomingHttpHeaders } from 'node:http'
import type { ErrorCode } from '#shared/error-codes.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Capacity } from '#shared/model-capacity.ts'
import type { BlockEvent, ModelRequest, Reply } from '#shared/neutral.ts'
import type { CommonOptions } from '../options/common-options.ts'
import type { FrameFilter } from '../reading/relay-reader.ts'
import type { EmbeddingsRequest } from './embeddings.ts'

export interface InboundRoute {
  operation: 'generate' | 'count' | 'compact' | 'embeddings' | 'models' | 'stored'
  /** Set if the path holds them, as Gemini's does. Otherwise they come from the body, or `models` lists them all. */
  model?: string
  stream?: boolean
  stored?: StoredRoute
}

/** Something to do with a stored response. */
export interface StoredRoute {
  id: string
  action: 'retrieve' | 'delete' | 'cancel' | 'input_items'
}

/** What a list of models says of one, beside its name. */
export interface ModelDetails extends Capacity {
  is_embedder?: boolean
}

/** An error as it is reported to a client. */
export interface Failure {
  status: number
  code: ErrorCode
  message: string
}

/**
 * Encodes a reply as an event stream. Each method returns the text to send, which may be empty. The first call also
 * returns the events that open the stream.
 */
export interface StreamWriter {
  /** A tool call's events may interleave with any other block's, and it may end only when the reply does. */
  block(event: BlockEvent): string
  end(reply: Reply): string
  fail(failure: Failure): string
  keepAlive(): string
}

/** A client's request in the neutral format, with the writers for its answer. */
export interface ClientRequest {
  /** Holds no reasoning or native data. The gateway restores those from its own records, by tool-call id. */
  request: ModelRequest
  /** Names of the fields that were left out. Never their values. */
  dropped: string[]
  /** The dropped fields that are tools which only the client's vendor can run, such as code execution. */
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
  /**
   * Returns the operation if this protocol serves the path, which has no query. Headers decide between protocols that
   * share a path.
   */
  route(method: string, path: string, headers: IncomingHttpHeaders): InboundRoute | undefined
  /** Whether a web search is the request's only tool. It runs on every request, so it must be cheap. */
  onlySearches(body: JsonObject): boolean
  /** The protocol's clients expect the server to store their turns. */
  stores_turns?: true
  /**
   * Translates a request. Throws `badRequest` if it is malformed, or if translating would change its meaning. `echoed`
   * has fields for the reply to a turn that is stored.
   */
  read(body: JsonObject, echoed?: JsonObject): ClientRequest
  /**
   * Rewrites a client's body for an endpoint of the same protocol: sets the model and the fitted tuning, and removes
   * foreign reasoning. Everything else is kept, and `body` is not mutated. Quirks and options are applied afterwards.
   * Throws `badRequest` if the body has no messages.
   */
  forward(body: JsonObject, target: ForwardTarget<Options>): JsonObject
  /** The client's headers to forward with a passed-on request, in lower case. */
  forwarded_headers: readonly string[]
  /** Matches the frames of a passed-on stream that hold a stop reason, usage or the end marker. Needs the `g` flag. */
  frames_to_parse: RegExp
  /** Hides from the client what only the gateway asked the endpoint for. */
  frameFilter?(asked: JsonObject, sent: JsonObject): FrameFilter | undefined
  /** The keep-alive frame for a passed-on stream. */
  keep_alive: string
  /** The event that ends a passed-on stream which has failed. */
  streamError(failure: Failure): string
  error(failure: Failure): { error: object }
  /** For a client that retries a 402: an event stream that gives it the same refusal, and makes it stop. */
  finalRefusal?(failure: Failure, headers: IncomingHttpHeaders): string | undefined
  /** Lists the models. `details` go by name. */
  models(names: readonly string[], details?: ReadonlyMap<string, ModelDetails>): JsonObject
  /** Describes one model. */
  model(name: string, details?: ModelDetails): object
  /** Set if the protocol has embeddings. */
  readEmbeddings?(body: JsonObject): EmbeddingsRequest
  /** If the protocol counts tokens: `unwrap` extracts the request to be counted, and `answer` writes the count. */
  counting?: { unwrap(body: JsonObject): JsonObject; answer(tokens: number): JsonObject }
}
