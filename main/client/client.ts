import { activeTime } from '#main/events/clock.ts'
import type { ListingDraft } from '#main/models/facts/listing.ts'
import type { ModelSnapshot, Resolver } from '#main/models/resolver.ts'
import { fetchModelList } from '#main/protocols/driver/documents.ts'
import type { Embedded } from '#main/protocols/embeddings.ts'
import { latestIssuer } from '#main/protocols/sending/history.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { MIB } from '#shared/attachments.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import { CONNECT_MS, JSON_CALL_MS, LIST_PAGE_MS } from '#shared/limits.ts'
import type { ModelKind } from '#shared/models.ts'
import { type BlockEvent, type ModelRequest, type Reply, type StreamEvent, unknownUsage } from '#shared/neutral.ts'
import { askForJson, type JsonOptions, type JsonReply } from './ask-for-json.ts'
import { checkAttachments } from './attachments.ts'
import { CallError } from './call-error.ts'
import { ChatCall, type ChatCallSettings } from './chat-call.ts'
import { checkRequest } from './check-request.ts'
import type { CallLabels, Dispatcher, Target } from './dispatcher.ts'
import { checkTexts, embedInBatches } from './embedding.ts'
import type { Endpoints } from './endpoints.ts'
import { runTools, type ToolLoop, type ToolRun } from './run-tools.ts'
import type { TaskTracker } from './task-tracker.ts'

export type { Target }

export interface CallOptions extends Pick<CallLabels, 'onCall'> {
  signal?: AbortSignal
  /** How long the endpoint may be silent, in place of the setting. */
  timeout_ms?: number
  /** Called with how each request that succeeded differed from what was asked for, if it did. */
  onAdjusted?: ChatCallSettings['onAdjusted']
}

export interface StreamOptions extends CallOptions {
  onEvent?: (event: StreamEvent) => void
}

export interface ClientParts {
  dispatcher: Dispatcher
  endpoints: Endpoints

  resolver: Resolver
  running: TaskTracker
  settings: SettingsService
}

/** Every caller reaches a model through here, and so through the resolver. A failure is a ModelbayError. */
export class Client {
  readonly #parts: ClientParts

  constructor(parts: ClientParts) {
    this.#parts = parts
  }

  /** Refuses what a call would refuse before sending. With a target, the refusal is logged as a failed call. */
  async check(request: ModelRequest, target?: Target): Promise<void> {
    if (target) return this.#loggingRefusal(target, {}, () => this.check(request))
    checkRequest(request)
    checkAttachments(request.messages, await this.#parts.settings.get())
  }

  generateText(target: Target, request: ModelRequest, options: CallOptions = {}): Promise<Reply> {
    return this.#ask(target, request, options, (chat) => chat.ask(request))
  }

  /** Resolves or rejects as `generateText` does, after exactly one terminal event has gone to `onEvent`. */
  streamText(target: Target, request: ModelRequest, options: StreamOptions = {}): Promise<Reply> {
    return withStreamEvents(options.onEvent, (onBlock) =>
      this.#ask(target, request, { ...options, onBlock }, (chat) => chat.ask(request)),
    )
  }

  generateJson<Value = JsonObject>(
    target: Target,
    request: ModelRequest,
    options: CallOptions & JsonOptions<Value> = {},
  ): Promise<JsonReply<Value>> {
    const deadline = activeTime() + Math.max(JSON_CALL_MS, options.timeout_ms ?? 0)
    return this.#ask(target, request, { ...options, deadline, json: true }, (chat) =>
      askForJson(chat, request, options),
    )
  }

  /** Each round is a call of its own, and with `onEvent` a stream of its own. */
  runTools(target: Target, request: ModelRequest, options: StreamOptions & ToolLoop): Promise<ToolRun> {
    return this.#parts.running.track(options.signal, (signal) => {
      const ask = (round: ModelRequest): Promise<Reply> =>
        this[options.onEvent ? 'streamText' : 'generateText'](target, round, { ...options, signal })
      return runTools(ask, request, options, signal)
    })
  }

  embed(target: Target, texts: readonly string[], options: CallOptions = {}): Promise<Embedded> {
    return this.#parts.running.track(options.signal, async (signal) => {
      const candidates = await this.#admit(target, 'embedding', options, () => checkTexts(texts))
      return embedInBatches(this.#parts.dispatcher, target, candidates, texts, { ...options, signal })
    })
  }

  /** All pages of an endpoint's list. The model need not be trusted, since listing generates nothing. */
  listModels(draft: ListingDraft, options: CallOptions = {}): Promise<{ id: string }[]> {
    const { running, endpoints, resolver } = this.#parts
    return running.track(options.signal, async (signal) => {
      const endpoint = await endpoints.open(resolver.forDraft(draft))
      const limits = { connect_ms: CONNECT_MS, silence_ms: LIST_PAGE_MS, total_ms: LIST_PAGE_MS }
      const listed = await fetchModelList(endpoint, { limits, signal })
      await draft.saveFacts(listed)
      return listed.map(({ id }) => ({ id }))
    })
  }

  /** The models that may answer, if the request passes `check`. */
  #admit(target: Target, kind: ModelKind, labels: CallLabels, check: () => unknown): Promise<ModelSnapshot[]> {
    return this.#loggingRefusal(target, labels, async () => {
      const candidates = await this.#parts.dispatcher.resolve(target, kind)
      await check()
      return candidates
    })
  }

  #loggingRefusal<Result>(target: Target, labels: CallLabels, admit: () => Promise<Result>): Promise<Result> {
    return admit().catch((thrown: unknown) => {
      const error = asModelbayError(thrown)
      if (error.code !== 'WORKSPACE_NOT_FOUND') this.#parts.dispatcher.refuse(target, labels, error)
      throw thrown
    })
  }

  #ask<Result>(
    target: Target,
    request: ModelRequest,
    options: CallOptions & Pick<ChatCallSettings, 'onBlock'> & { deadline?: number; json?: boolean },
    work: (chat: ChatCall) => Promise<Result>,
  ): Promise<Result> {
    return this.#parts.running.track(options.signal, async (signal) => {
      const candidates = await this.#admit(target, 'chat', options, () => this.check(request))
      const max_body_bytes = (await this.#parts.settings.get()).max_request_mib * MIB
      const plan = { ...options, signal, issuer: latestIssuer(request.messages), request: { read: () => request } }
      return this.#parts.dispatcher.call(target, candidates, plan, (call) =>
        work(new ChatCall(call, { max_body_bytes, onBlock: options.onBlock, onAdjusted: options.onAdjusted })),
      )
    })
  }
}

/** Wraps a call's block events in a full stream: `start` first, then `usage` and exactly one terminal event. */
async function withStreamEvents(
  listener: ((event: StreamEvent) => void) | undefined,
  call: (onBlock: (event: BlockEvent) => void) => Promise<Reply>,
): Promise<Reply> {
  const emit = listener ?? ((): void => {})
  emit({ type: 'start' })
  const reply = await call(emit).catch((thrown: unknown) => {
    const error = asModelbayError(thrown)
    const partial = error instanceof CallError ? error.partial : emptyReply()
    emit(
      error.code === 'MODEL_CANCELLED'
        ? { type: 'cancelled', reply: partial }
        : { type: 'failed', error: error.toJSON(), reply: partial },
    )
    throw error
  })
  emit({ type: 'usage', usage: reply.usage })
  emit({ type: 'completed', reply })
  return reply
}

function emptyReply(): Reply {
  return {
    model_name: '',
    content: [],
    stop_reason: 'other',
    usage: unknownUsage(),
    response_id: null,
    request_id: null,
  }
}
