import type { Changes } from '#main/events/changes.ts'
import type { Models } from '#main/models/models.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { ModelPatch } from '#shared/models.ts'
import type { ProbeDebugRecord, VerificationResult, VerificationRun } from '#shared/verification.ts'
import { HostQueue } from './host-queue.ts'
import type { Verifier, VerifyOptions } from './verifier.ts'

interface Entry {
  workspace: string
  run: VerificationRun
  debug: ProbeDebugRecord[]
  controller: AbortController
}

type Test = (options: VerifyOptions) => Promise<VerificationResult>

/** The tests that windows have started. They run here rather than in a page, so that a reload loses nothing. */
export class VerificationRuns {
  readonly #verifier: Verifier
  readonly #models: Models
  readonly #changes: Changes
  readonly #queue = new HostQueue()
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
    return this.#begin(newEntry(workspace, id), (options) =>
      this.#verifier.verify(workspace, { id }, { ...asked, ...options }),
    )
  }

  async replace(workspace: string, id: string, patch: ModelPatch): Promise<void> {
    const draft = await this.#models.draft(workspace, { id }, patch)
    return this.#begin(newEntry(workspace, id, { replacing: true }), (options) =>
      this.#verifier.replace(draft, options),
    )
  }

  /** A model that is already being tested is left to that test. */
  async startMany(workspace: string, ids: readonly string[]): Promise<void> {
    const wanted = new Set(ids)
    for (const { id, base_url } of await this.#models.list(workspace)) {
      if (!wanted.has(id) || this.#find(workspace, id)?.run.running) continue
      const entry = newEntry(workspace, id, { in_bulk: true })
      const test: Test = (options) => this.#verifier.verify(workspace, { id }, { ...options, activate: true })
      this.#byModel.set(id, entry)
      void this.#queue.run(
        base_url,
        async () => entry.controller.signal.aborted || this.#follow(entry, test).catch(() => {}),
      )
    }
    this.#changes.announce('verification')
  }

  stop(workspace: string, id: string): void {
    const entry = this.#find(workspace, id)
    entry?.controller.abort()
    // One that was still queued leaves no trace.
    if (entry?.run.running && entry.run.probes.length === 0) this.#byModel.delete(id)
    this.#changes.announce('verification')
  }

  /** Without a workspace, in all of them. */
  stopAll(workspace?: string): void {
    for (const [id, entry] of this.#byModel) this.stop(workspace ?? entry.workspace, id)
  }

  #find(workspace: string, id: string): Entry | undefined {
    const entry = this.#byModel.get(id)
    return entry?.workspace === workspace ? entry : undefined
  }

  #begin(entry: Entry, test: Test): Promise<void> {
    return new Promise((resolve, reject) => {
      const supersede = (): void => {
        this.stop(entry.workspace, entry.run.model_id)
        this.#byModel.set(entry.run.model_id, entry)
        resolve()
      }
      this.#follow(entry, test, supersede).catch(reject)
    })
  }

  async #follow({ run, debug, controller }: Entry, test: Test, onBegun?: () => void): Promise<void> {
    const update = (fields: Partial<VerificationRun>): void => {
      Object.assign(run, fields)
      this.#changes.announce('verification')
    }
    const onProgress: VerifyOptions['onProgress'] = (probes, capabilities) => {
      if (capabilities.length === 0) onBegun?.()
      update({ probes, capabilities })
    }
    try {
      const result = await test({ signal: controller.signal, onProgress, onDebug: (record) => debug.push(record) })
      update({ running: false, result })
    } catch (thrown) {
      update({ running: false, error: asModelbayError(thrown).toJSON() })
      throw thrown
    }
  }
}

function newEntry(workspace: string, model_id: string, { replacing = false, in_bulk = false } = {}): Entry {
  const run = { model_id, probes: [], capabilities: [], running: true, replacing, in_bulk, result: null, error: null }
  return { workspace, run, debug: [], controller: new AbortController() }
}
