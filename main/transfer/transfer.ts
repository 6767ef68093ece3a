import { randomBytes } from 'node:crypto'
import type { Changes } from '#main/events/changes.ts'
import type { RunOptions, WorkerThread } from '#main/worker/worker-thread.ts'
import type { Progress } from '#shared/backups.ts'
import type { Compressed } from '#shared/compressed.ts'
import type { ExportReport, ExportRequest, ImportReport, ImportRequest } from '#shared/transfer.ts'

interface RunningImport {
  workspace: string
  controller: AbortController
  progress: Progress | null
}

/** Moves providers, models and routes in and out. All of the work is done on the worker thread. */
export class Transfer {
  readonly #worker: Pick<WorkerThread, 'run'>
  readonly #changes: Changes
  readonly #imports = new Set<RunningImport>()
  /** A preview's digest covers API keys, so it is keyed: nobody who sees one can test guesses against it. */
  readonly #digestKey = randomBytes(32).toString('hex')

  constructor(worker: Pick<WorkerThread, 'run'>, changes: Changes) {
    this.#worker = worker
    this.#changes = changes
  }

  importFile(request: ImportRequest, signal?: AbortSignal): Promise<ImportReport> {
    const input = { ...request, digestKey: this.#digestKey }
    return this.#track(request, signal, (options) => this.#worker.run('import', 'importFile', input, options))
  }

  importForWindow(request: ImportRequest): Promise<Compressed<ImportReport>> {
    const input = { ...request, digestKey: this.#digestKey }
    return this.#track(request, undefined, (options) => this.#worker.run('import', 'importForWindow', input, options))
  }

  /** Null until a file has been read, since its size is not known before. */
  importProgress(workspace: string): Progress | null {
    return [...this.#imports].find((running) => running.workspace === workspace)?.progress ?? null
  }

  /** The import itself says whether this came in time: it fails as cancelled and adds nothing, or it reports as usual. */
  stopImport(workspace: string): void {
    for (const running of this.#imports) if (running.workspace === workspace) running.controller.abort()
  }

  exportFile(request: ExportRequest, options?: RunOptions): Promise<ExportReport> {
    return this.#worker.run('export', 'exportFile', request, options)
  }

  exportForWindow(request: ExportRequest, signal?: AbortSignal): Promise<Compressed<ExportReport>> {
    return this.#worker.run('export', 'exportForWindow', request, { signal })
  }

  async #track<Report>(
    { workspace, dry_run }: ImportRequest,
    signal: AbortSignal | undefined,
    run: (options: RunOptions) => Promise<Report>,
  ): Promise<Report> {
    const running: RunningImport = { workspace, controller: new AbortController(), progress: null }
    this.#imports.add(running)
    try {
      const report = await run({
        signal: AbortSignal.any([running.controller.signal, ...(signal ? [signal] : [])]),
        onProgress: (progress) => {
          running.progress = progress
          this.#changes.announce('transfer')
        },
      })
      if (!dry_run) this.#changes.announce('models')
      return report
    } finally {
      this.#imports.delete(running)
    }
  }
}
