import { randomUUID } from 'node:crypto'
import type { CallSink } from '#main/client/call-recorder.ts'
import type { Endpoints } from '#main/client/endpoints.ts'
import type { KeyPools } from '#main/client/key-pools.ts'
import type { TaskTracker } from '#main/client/task-tracker.ts'
import type { Edit } from '#main/models/draft.ts'
import type { ModelSnapshot, Resolver } from '#main/models/resolver.ts'
import { debugRecordOf } from '#main/protocols/driver/endpoint-error.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { ModelRef, TrustStatus } from '#shared/models.ts'
import {
  type Capability,
  decidesTrust,
  type OptionalProbeId,
  type ProbeDebugRecord,
  type ProbeId,
  suggestionsOf,
  type VerificationResult,
} from '#shared/verification.ts'
import type { Attempts, Outcome } from './attempts.ts'
import { ProbeRunner } from './probe-runner.ts'
import { planProbes } from './probe-plan.ts'
import { suggestionsFor } from './suggestions.ts'

export interface VerifyOptions {
  /** Puts the model in service and makes it the default, if it is the workspace's first. */
  activate?: boolean
  /** Puts the model in service if it passes. */
  enable?: boolean
  /** For each probe, in place of the usual limits. */
  timeout_ms?: number
  with?: readonly OptionalProbeId[]
  /** Aborting it fails the attempt. */
  signal?: AbortSignal
  onProgress?: (probes: ProbeId[], done: Capability[]) => void
  /** Told what the endpoint said to each probe that failed. */
  onDebug?: (record: ProbeDebugRecord) => void
}

export interface VerifierParts {
  attempts: Attempts
  resolver: Resolver
  endpoints: Endpoints
  pools: KeyPools
  callLog: CallSink
  running: TaskTracker
  settings: SettingsService
}

type Verdict = Outcome & Pick<VerificationResult, 'model_name' | 'api_protocol' | 'suggestions'>

/** Runs a model's probes through the production drivers, holding no transaction meanwhile. */
export class Verifier {
  readonly #parts: VerifierParts

  constructor(parts: VerifierParts) {
    this.#parts = parts
  }

  verify(workspace: string, ref: ModelRef, options: VerifyOptions = {}): Promise<VerificationResult> {
    const { attempts, resolver, running } = this.#parts
    return running.track(options.signal, async (signal) => {
      const attempt = await attempts.begin(workspace, ref, { activate: options.activate ?? false })
      let verdict: Verdict
      try {
        verdict = await this.#runProbes(await resolver.forAttempt(attempt), signal, options)
      } catch (thrown) {
        await attempts.finish(attempt, { capabilities: [], error_code: asModelbayError(thrown).code })
        throw thrown
      }
      const { trust_status, made_default } = await attempts.finish(attempt, verdict, options)
      return resultOf(attempt.attempt_id, verdict, trust_status, made_default)
    })
  }

  /** Test and replace: the saved model keeps serving while its edit is tested, and a failure changes nothing. */
  replace(edit: Edit, options: VerifyOptions = {}): Promise<VerificationResult> {
    const { attempts, running } = this.#parts
    return running.track(options.signal, async (signal) => {
      await attempts.checkReplaceable(edit)
      const result = await this.testEdit(edit, { ...options, signal })
      if (result.attempt_status === 'failed') return result
      await attempts.replace(edit, result.attempt_id, result.capabilities)
      return { ...result, trust_status: 'verified' }
    })
  }

  /** Tests an edit, and stores nothing. */
  testEdit(edit: Edit, options: VerifyOptions = {}): Promise<VerificationResult> {
    const { resolver, running } = this.#parts
    return running.track(options.signal, async (signal) => {
      const verdict = await this.#runProbes(await resolver.forEdit(edit), signal, options, edit)
      return resultOf(randomUUID(), verdict, edit.saved.trust_status)
    })
  }

  async #runProbes(
    snapshot: ModelSnapshot,
    signal: AbortSignal,
    options: VerifyOptions,
    edit?: Edit,
  ): Promise<Verdict> {
    const { endpoints, settings } = this.#parts
    // Unlocking the keys is no part of the first probe's time.
    await endpoints.open(snapshot)
    const { probe_seconds } = await settings.get()
    const runner = new ProbeRunner(
      snapshot,
      this.#parts.callLog,
      signal,
      options.timeout_ms ?? (probe_seconds ? probe_seconds * 1000 : undefined),
    )
    const plan = planProbes(snapshot, options.with ?? [], edit)
    const capabilities: Capability[] = []
    const report = (): void =>
      options.onProgress?.(
        plan.map(({ probe }) => probe.id),
        [...capabilities],
      )
    report()
    for (const step of plan) {
      const finding = await runner.run(step, await endpoints.open(snapshot, step.key))
      const suggestions = suggestionsFor(snapshot, finding)
      capabilities.push({ ...finding.capability, ...(suggestions.length > 0 && { suggestions }) })
      if (!finding.error) this.#parts.pools.report(snapshot, step.key, undefined)
      const debug = debugRecordOf(finding.error)
      if (debug) options.onDebug?.({ probe: step.probe.id, ...debug })
      report()
    }
    const failure = capabilities.find(({ id, success }) => !success && decidesTrust(id))
    return {
      model_name: snapshot.name,
      api_protocol: snapshot.api_protocol,
      capabilities,
      error_code: signal.aborted ? 'MODEL_CANCELLED' : (failure?.error_code ?? null),
      suggestions: suggestionsOf(capabilities),
    }
  }
}

function resultOf(
  attempt_id: string,
  { error_code, ...verdict }: Verdict,
  trust_status: TrustStatus,
  made_default = false,
): VerificationResult {
  return { attempt_id, trust_status, attempt_status: error_code ? 'failed' : 'succeeded', ...verdict, made_default }
}
