import type { Changes } from '#main/events/changes.ts'
import { unlessAborted } from '#main/events/unless-aborted.ts'
import type { Models } from '#main/models/models.ts'
import { asModelbayError, ModelbayError } from '#shared/errors.ts'
import type { ModelPatch } from '#shared/models.ts'
import type { ProbeDebugRecord, VerificationResult, VerificationRun } from '#shared/verification.ts'
import type { Verifier, VerifyOptions } from './verifier.ts'

interface Entry {
  workspace: string
  run: VerificationRun
  debug: ProbeDebugRecord[]
  controller: AbortController
  result: Promise<VerificationResult>
}

type Test = (options: VerifyOptions & { signal: AbortSignal }) => Promise<VerificationResult>

/** The progress of each model's latest test. It is kept here rather than in a page, so that a reload loses nothing. */
export class VerificationRuns {
  readonly #verifier: Verifier
  readonly #models: Models
  readonly #changes: Changes
  readonly #byModel = new Map<string, Entry>()

  constructor(verifier: Verifier, models: Models, changes: Changes) {
    this.#verifier = verifier
    this.#models = models
    this.#changes = changes
  }

  list(workspace: string): VerificationRun[] {
    return [...this.#byModel.values()].filter((entry) => entry.workspace === workspace).map(({ run }) => run)
  }

  debug(workspace: string, id: string): ProbeDebugRecord[] {
    return this.#find(workspace, id)?.debug ?? []
  }

  /** Resolves once the first probe is under way, and rejects where the test could not begin. */
  start(workspace: string, id: string, asked: Pick<VerifyOptions, 'activate' | 'with'>): Promise<void> {
    return this.#follow(workspace, id, {}, (options) =>
      this.#verifier.verify(workspace, { id }, { ...asked, ...options }),
    ).begun
  }

  async replace(workspace: string, id: string, patch: ModelPatch): Promise<void> {
    const edit = await this.#models.draft(workspace, { id }, patch)
    return this.#follow(workspace, id, { replacing: true }, (options) => this.#verifier.replace(edit, options)).begun
  }

  /** Tests a model for a job. One that is already being tested is left to that test, which stopping the job does not end. */
  async forJob(
    workspace: string,
    id: string,
    asked: VerifyOptions & { signal: AbortSignal },
  ): Promise<VerificationResult> {
    const earlier = this.#find(workspace, id)
    if (earlier?.run.running) {
      const result = await unlessAborted(earlier.result, asked.signal).catch(() => undefined)
      if (asked.signal.aborted) throw new ModelbayError('MODEL_CANCELLED')
      if (result && !earlier.run.replacing) {
        if (asked.enable && result.attempt_status === 'succeeded') await this.#models.enable(workspace, { id })
        return result
      }
    }
    const test: Test = ({ signal, ...options }) =>
      this.#verifier.verify(
        workspace,
        { id },
        { ...asked, ...options, signal: AbortSignal.any([asked.signal, signal]) },
      )
    return this.#follow(workspace, id, { inJob: true }, test).result
  }

  stop(workspace: string, id: string): void {
    this.#find(workspace, id)?.controller.abort()
  }

  #find(workspace: string, id: string): Entry | undefined {
    const entry = this.#byModel.get(id)
    return entry?.workspace === workspace ? entry : undefined
  }

  /** The test takes the place of the model's earlier one only once it has begun. */
  #follow(
    workspace: string,
    model_id: string,
    { replacing = false, inJob = false },
    test: Test,
  ): { begun: Promise<void>; result: Promise<VerificationResult> } {
    const run: VerificationRun = {
      model_id,
      probes: [],
      capabilities: [],
      running: true,
      replacing,
      result: null,
      error: null,
    }
    const debug: ProbeDebugRecord[] = []
    const controller = new AbortController()
    const begun = Promise.withResolvers<void>()
    const update = (fields: Partial<VerificationRun>): void => {
      Object.assign(run, fields)
      this.#changes.announce('verification')
    }
    const onProgress: VerifyOptions['onProgress'] = (probes, capabilities) => {
      if (capabilities.length === 0) {
        this.stop(workspace, model_id)
        this.#byModel.set(model_id, { workspace, run, debug, controller, result })
        begun.resolve()
      }
      update({ probes, capabilities })
    }
    const result = test({ signal: controller.signal, onProgress, onDebug: (record) => debug.push(record) })
    result.then(
      (verdict) => update({ running: false, result: verdict }),
      (thrown: unknown) => {
        update({ running: false, error: asModelbayError(thrown).toJSON() })
        if (!inJob) begun.reject(thrown)
      },
    )
    return { begun: begun.promise, result }
  }
}
