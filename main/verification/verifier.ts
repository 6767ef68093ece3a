import type { Endpoints } from '#main/client/endpoints.ts'
import type { Running } from '#main/client/running.ts'
import type { ModelSnapshot, Resolver } from '#main/models/resolver.ts'
import { debugRecordOf } from '#main/protocols/endpoint-error.ts'
import type { SettingsService } from '#main/settings/settings.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { ModelRef } from '#shared/models.ts'
import {
  type Capability,
  decidesTrust,
  OPTIONAL_PROBES,
  type OptionalProbeId,
  type ProbeDebugRecord,
  type ProbeId,
  type VerificationResult,
} from '#shared/verification.ts'
import type { Attempts } from './attempts.ts'
import { Examination, type Finding } from './examination.ts'
import { OPTIONAL } from './optional-probes.ts'
import { CHAT_PROBES, EMBEDDING_PROBE } from './probes.ts'
import { suggestionsFor } from './suggestions.ts'

export interface VerifyOptions {
  /** Puts the model in service and makes it the default, if it is the workspace's first. */
  activate?: boolean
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
  running: Running
  settings: SettingsService
}

/** Runs a model's probes through the production drivers, between an attempt's two commits. */
export class Verifier {
  readonly #parts: VerifierParts

  constructor(parts: VerifierParts) {
    this.#parts = parts
  }

  verify(workspace: string, ref: ModelRef, options: VerifyOptions = {}): Promise<VerificationResult> {
    const { attempts, resolver, running } = this.#parts
    return running.track(options.signal, async (signal) => {
      const attempt = await attempts.begin(workspace, ref, { activate: options.activate ?? false })
      let snapshot: ModelSnapshot
      let findings: Finding[]
      try {
        snapshot = await resolver.forAttempt(attempt)
        findings = await this.#examine(snapshot, signal, options)
      } catch (thrown) {
        await attempts.finish(attempt, { capabilities: [], error_code: asModelbayError(thrown).code })
        throw thrown
      }
      const capabilities = findings.map(({ capability }) => capability)
      const error_code = signal.aborted
        ? 'MODEL_CANCELLED'
        : (capabilities.find(({ id, success }) => !success && decidesTrust(id))?.error_code ?? null)
      const { trust_status } = await attempts.finish(attempt, { capabilities, error_code })
      return {
        attempt_id: attempt.attempt_id,
        model_name: snapshot.name,
        trust_status,
        attempt_status: error_code ? 'failed' : 'succeeded',
        api_protocol: snapshot.api_protocol,
        capabilities,
        suggestions: suggestionsFor(snapshot, findings),
      }
    })
  }

  async #examine(
    snapshot: ModelSnapshot,
    signal: AbortSignal,
    { timeout_ms, onProgress, onDebug, with: extra = [] }: VerifyOptions,
  ): Promise<Finding[]> {
    const endpoint = await this.#parts.endpoints.open(snapshot)
    // Loading an SDK is no part of the first probe's latency.
    await endpoint.protocol.loadSdk()
    const { probe_seconds } = await this.#parts.settings.get()
    const examination = new Examination(
      snapshot,
      signal,
      timeout_ms ?? (probe_seconds ? probe_seconds * 1000 : undefined),
    )
    const optional = OPTIONAL_PROBES.filter((id) => extra.includes(id)).map((id) => OPTIONAL[id])
    const probes = snapshot.kind === 'embedding' ? [EMBEDDING_PROBE] : [...CHAT_PROBES, ...optional]
    const findings: Finding[] = []
    const report = (): void =>
      onProgress?.(
        probes.map(({ id }) => id),
        findings.map(({ capability }) => capability),
      )
    report()
    for (const probe of probes) {
      const finding = await examination.run(probe, endpoint)
      findings.push(finding)
      const debug = debugRecordOf(finding.error)
      if (debug) onDebug?.({ probe: probe.id, ...debug })
      report()
    }
    return findings
  }
}
