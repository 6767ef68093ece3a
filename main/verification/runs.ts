import type { Changes } from '#main/events/changes.ts'
import { asModelbayError } from '#shared/errors.ts'
import type { ProbeDebugRecord, VerificationRun } from '#shared/verification.ts'
import type { Verifier, VerifyOptions } from './verifier.ts'

interface Entry {
  workspace: string
  run: VerificationRun
  debug: ProbeDebugRecord[]
  controller: AbortController
}

/** The tests that windows have started. They run here rather than in a page, so that a reload loses nothing. */
export class VerificationRuns {
  readonly #verifier: Verifier
  readonly #changes: Changes
  readonly #byModel = new Map<string, Entry>()

  constructor(verifier: Verifier, changes: Changes) {
    this.#verifier = verifier
    this.#changes = changes
  }

  list(workspace: string): VerificationRun[] {
    return [...this.#byModel.values()].filter((entry) => entry.workspace === workspace).map(({ run }) => run)
  }

  /** Resolves once the first probe is under way, and rejects where the test could not begin. */
  start(workspace: string, id: string, options: Pick<VerifyOptions, 'activate' | 'with'>): Promise<void> {
    const begun = Promise.withResolvers<void>()
    const run: VerificationRun = {
      model_id: id,
      probes: [],
      capabilities: [],
      running: true,
      result: null,
      error: null,
    }
    const entry: Entry = { workspace, run, debug: [], controller: new AbortController() }
    const update = (fields: Partial<VerificationRun>): void => {
      Object.assign(run, fields)
      this.#changes.announce('verification')
    }
    this.#verifier
      .verify(
        workspace,
        { id },
        {
          ...options,
          signal: entry.controller.signal,
          onDebug: (record) => entry.debug.push(record),
          onProgress: (probes, capabilities) => {
            if (capabilities.length === 0) {
              this.stop(workspace, id)
              this.#byModel.set(id, entry)
            }
            update({ probes, capabilities })
            begun.resolve()
          },
        },
      )
      .then(
        (result) => update({ running: false, result }),
        (thrown: unknown) => {
          update({ running: false, error: asModelbayError(thrown).toJSON() })
          begun.reject(thrown)
        },
      )
    return begun.promise
  }

  debug(workspace: string, id: string): ProbeDebugRecord[] {
    const entry = this.#byModel.get(id)
    return entry?.workspace === workspace ? entry.debug : []
  }

  stop(workspace: string, id: string): void {
    const entry = this.#byModel.get(id)
    if (entry?.workspace === workspace) entry.controller.abort()
  }
}
