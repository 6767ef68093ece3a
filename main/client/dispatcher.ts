import type { ModelSnapshot, Resolver } from '#main/models/resolver.ts'
import type { Trace } from '#main/protocols/driver/exchange.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import type { Purpose, RequestRecord, Warning } from '#shared/activity.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { ModelKind } from '#shared/models.ts'
import type { CallRef, Role } from '#shared/roles.ts'
import { type CallProgress, CallRecorder, type CallSink } from './call-recorder.ts'
import { RequestFitter } from './fitting/request-fitter.ts'
import { type Attempt, type CallParts, type CallSettings, ModelCall } from './model-call.ts'
import type { ReplyWatch } from './reply-watch.ts'

/** The model, route or role to call, and who is calling. Without `model`, the workspace's default is used. */
export interface Target {
  workspace: string
  model?: CallRef
  /** For the call log. Unset is `command`. */
  purpose?: Purpose
  /** The gateway token's name. */
  token?: string
  /** Called with each request and its cost, as soon as it has ended. It must not throw. */
  onRequest?: (request: RequestRecord) => void
}

export interface DispatcherParts extends CallParts {
  resolver: Resolver
  settings: SettingsService
  callLog: CallSink
  watch: ReplyWatch
}

export type CallPlan = Omit<CallSettings, 'silence_ms' | 'recorder'> & {
  /** How long the endpoint may be silent, in place of the setting. */
  timeout_ms?: number
  json?: boolean
  /** The name that the caller sent, where the target does not have it. */
  asked_for?: string
  /** Called as the call begins. It must not throw. */
  onCall?: (call: CallProgress) => void
}

export type CallLabels = Pick<CallPlan, 'json' | 'asked_for' | 'onCall'>

/** Runs each call, for the client and the gateway: resolves the model, applies the retry rules, and logs the result. */
export class Dispatcher {
  readonly #parts: DispatcherParts

  constructor(parts: DispatcherParts) {
    this.#parts = parts
  }

  async resolve({ workspace, model }: Target, kind: ModelKind): Promise<ModelSnapshot[]> {
    const candidates = await this.#parts.resolver.candidates(workspace, model)
    if (candidates.every((snapshot) => snapshot.kind === kind)) return candidates
    throw new ModelbayError('MODEL_FEATURE_UNSUPPORTED', { reason: `needs_${kind}_model` })
  }

  /** The candidates of the role's own model or route. There may be none. */
  resolveHolder(workspace: string, role: Exclude<Role, 'main'>): Promise<ModelSnapshot[]> {
    return this.#parts.resolver.forRole(workspace, role)
  }

  /** For a request that is not part of a call, such as one to count tokens. */
  fitterFor(snapshot: ModelSnapshot): RequestFitter {
    return new RequestFitter(snapshot, this.#parts)
  }

  async call<Result>(
    target: Target,
    candidates: readonly ModelSnapshot[],
    plan: CallPlan,
    work: (call: ModelCall) => Promise<Result>,
  ): Promise<Result> {
    const recorder = this.#recorderFor(target, plan)
    await this.#parts.watch.load()
    const silence_ms = plan.timeout_ms ?? (await this.#parts.settings.get()).silence_seconds * 1000
    try {
      const result = await work(new ModelCall(this.#parts, candidates, { ...plan, silence_ms, recorder }))
      recorder.end(undefined)
      return result
    } catch (thrown) {
      recorder.end(asModelbayError(thrown))
      throw thrown
    }
  }

  /** Logs a call that was refused before it could begin. */
  refuse(target: Target, labels: CallLabels, error: ModelbayError): void {
    this.#recorderFor(target, labels).end(error)
  }

  /** What the log will say of a request that has succeeded, for a caller that must know before the attempt ends. */
  warningOf({ snapshot, control }: Attempt): Warning | null {
    return this.#parts.watch.warningOf(snapshot, control.trace ?? {})
  }

  /** Logs a request that was sent outside any call. */
  record(target: Target, snapshot: ModelSnapshot, trace: Trace): void {
    const recorder = this.#recorderFor(target)
    recorder.request(snapshot, trace, undefined)
    recorder.end(undefined)
  }

  #recorderFor(target: Target, { json = false, asked_for, onCall }: CallLabels = {}): CallRecorder {
    const { workspace: tenant_id, model, purpose = 'command', token = null, onRequest } = target
    asked_for ??= model && 'name' in model ? model.name : undefined
    const watch = purpose === 'inspection' || purpose === 'verification' ? undefined : this.#parts.watch
    const recorder = new CallRecorder(
      this.#parts.callLog,
      { tenant_id, purpose, token, json, asked_for },
      onRequest,
      watch,
    )
    onCall?.(recorder)
    return recorder
  }
}
