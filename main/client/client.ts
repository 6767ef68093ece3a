import type { z } from 'zod'
import type { Draft } from '#main/models/draft.ts'
import type { Resolver } from '#main/models/resolver.ts'
import { listModels } from '#main/protocols/list-models.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { CONNECT_MS, JSON_CALL_MS, LIST_PAGE_MS } from '#shared/limits.ts'
import type { ModelRef } from '#shared/models.ts'
import type { ModelRequest, Reply, StreamEvent } from '#shared/neutral.ts'
import { askForJson, type JsonReply } from './ask-for-json.ts'
import { checkRequest } from './check-request.ts'
import type { Endpoints } from './endpoints.ts'
import { type CallSettings, ModelCall } from './model-call.ts'
import type { Running } from './running.ts'
import { narrate } from './narrate.ts'

/** Without a model, the workspace's default. */
export interface Target {
  workspace: string
  model?: ModelRef
}

export interface CallOptions {
  signal?: AbortSignal
  /** How long the endpoint may be silent. */
  timeout_ms?: number
}

export interface StreamOptions extends CallOptions {
  onEvent?: (event: StreamEvent) => void
}

/** Every caller reaches a model through here, and so through the resolver. A failure is a ModelbayError. */
export class Client {
  readonly #resolver: Resolver
  readonly #endpoints: Endpoints
  readonly #running: Running

  constructor(resolver: Resolver, endpoints: Endpoints, running: Running) {
    this.#resolver = resolver
    this.#endpoints = endpoints
    this.#running = running
  }

  generateText(target: Target, request: ModelRequest, options: CallOptions = {}): Promise<Reply> {
    return this.#call(target, request, options, {}, (call) => call.ask(request))
  }

  /** Resolves or rejects as `generateText` does, after exactly one terminal event has gone to `onEvent`. */
  streamText(target: Target, request: ModelRequest, options: StreamOptions = {}): Promise<Reply> {
    return narrate(options.onEvent, (onBlock) =>
      this.#call(target, request, options, { onBlock }, (call) => call.ask(request)),
    )
  }

  generateJson<Value = JsonObject>(
    target: Target,
    request: ModelRequest,
    options: CallOptions & { validator?: z.ZodType<Value> } = {},
  ): Promise<JsonReply<Value>> {
    const deadline = performance.now() + Math.max(JSON_CALL_MS, options.timeout_ms ?? 0)
    return this.#call(target, request, options, { deadline }, (call) => askForJson(call, request, options.validator))
  }

  /** All pages of an endpoint's list. The model need not be trusted, since listing generates nothing. */
  listModels(draft: Draft, options: CallOptions = {}): Promise<{ id: string }[]> {
    return this.#running.track(options.signal, async (signal) => {
      const endpoint = await this.#endpoints.open(this.#resolver.forDraft(draft))
      const limits = { connect_ms: CONNECT_MS, silence_ms: LIST_PAGE_MS, total_ms: LIST_PAGE_MS }
      return (await listModels(endpoint, { limits, signal })).map((id) => ({ id }))
    })
  }

  #call<Result>(
    target: Target,
    request: ModelRequest,
    options: CallOptions,
    settings: Omit<CallSettings, 'signal'>,
    work: (call: ModelCall) => Promise<Result>,
  ): Promise<Result> {
    return this.#running.track(options.signal, async (signal) => {
      const snapshot = await this.#resolver.forCall(target.workspace, target.model)
      if (snapshot.kind !== 'chat') throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED')
      checkRequest(request)
      return work(new ModelCall(this.#endpoints, snapshot, { ...settings, signal, silence_ms: options.timeout_ms }))
    })
  }
}
