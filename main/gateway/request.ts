import type { IncomingHttpHeaders } from 'node:http'
import type { CallProgress } from '#main/client/call-recorder.ts'
import type { Dispatcher } from '#main/client/dispatcher.ts'
import type { Endpoints } from '#main/client/endpoints.ts'
import type { Models } from '#main/models/models.ts'
import type { Routes } from '#main/models/routes.ts'
import type { Tap } from '#main/protocols/driver/tap.ts'
import type { InboundAdapter } from '#main/protocols/serving/adapter.ts'
import type { JsonObject } from '#shared/json.ts'
import type { Continuity } from './continuity/continuity.ts'
import type { BodyShare } from './read-body.ts'
import type { ResponseWriter } from './response-writer.ts'
import type { SignatureIssuers } from './signatures.ts'
import type { StoredResponses } from './stored/stored-responses.ts'
import type { Grant } from './tokens.ts'

/** Shared by all requests for as long as the server runs. */
export interface Services {
  dispatcher: Dispatcher
  endpoints: Endpoints
  models: Models
  routes: Routes
  continuity: Continuity
  stored: StoredResponses
  signatures: SignatureIssuers
}

/** A request with a valid token. */
export interface TokenRequest {
  grant: Grant
  api_protocol: string
  adapter: InboundAdapter
  headers: IncomingHttpHeaders
  writer: ResponseWriter
  /** Its part of the memory for bodies. */
  share: BodyShare
  /** Aborts when the client hangs up. */
  signal: AbortSignal
  /** Has the response's headers name this call. */
  onCall: (call: CallProgress) => void
}

/** A request for a model, with its body parsed. */
export interface GatewayRequest extends TokenRequest {
  body: JsonObject
  /** The name that the client asked for. */
  model: string
  stream: boolean
  /** Set while the call is being captured. */
  tap?: Tap
}
