import { randomBytes } from 'node:crypto'
import { stat } from 'node:fs/promises'
import type { Changes } from '#main/events/changes.ts'
import type { Platform } from '#main/platform.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Store } from '#main/store/store.ts'
import { listWorkspaces } from '#main/store/tables/workspaces.ts'
import type { RunOptions, WorkerThread } from '#main/worker/worker-thread.ts'
import type { Progress } from '#shared/backups.ts'
import type { Compressed } from '#shared/compressed.ts'
import { ModelbayError } from '#shared/errors.ts'
import type { ExportReport, ExportRequest, ImportReport, ImportRequest } from '#shared/transfer.ts'
import type { TransferContext } from './contents.ts'

// Up to these sizes, the work takes less time than starting the worker thread.
const SMALL_FILE_BYTES = 64 * 1024
const FEW_MODELS = 500

interface TransferParts {
  store: Store
  vault: Vault
  changes: Changes
  platform: Platform
  worker: WorkerThread
}

interface RunningImport {
  workspace: string
  controller: AbortController
  progress: Progress | null
}

/**
 * Moves providers, models and routes in and out. The window's requests always go to the worker thread, since their
 * process serves the gateway. A command's go there unless they are small.
 */
export class Transfer {
  readonly #parts: TransferParts
  readonly #imports = new Set<RunningImport>()
  /** A preview's digest covers API keys, so it is keyed: nobody who sees one can test guesses against it. */
  readonly #digestKey = randomBytes(32).toString('hex')

  constructor(parts: TransferParts) {
    this.#parts = parts
  }

  importFile(request: ImportRequest, signal?: AbortSignal): Promise<ImportReport> {
    const input = { ...request, digestKey: this.#digestKey }
    return this.#track(request, signal, async (options) => {
      // The import itself reports a file that cannot be read.
      const { size } = await stat(request.path).catch(() => ({ size: 0 }))
      if (size > SMALL_FILE_BYTES || (await this.#hasManyModels(request.workspace)))
        return this.#parts.worker.run('import', 'importFile', input, options)
      return (await import('./import-file.ts')).importFile(input, this.#onThisThread(options))
    })
  }

  importForWindow(request: ImportRequest): Promise<Compressed<ImportReport>> {
    const input = { ...request, digestKey: this.#digestKey }
    return this.#track(request, undefined, (options) =>
      this.#parts.worker.run('import', 'importForWindow', input, options),
    )
  }

  /** Null until a file has been read, since its size is not known before. */
  importProgress(workspace: string): Progress | null {
    return [...this.#imports].find((running) => running.workspace === workspace)?.progress ?? null
  }

  /** An import that is stopped in time fails as cancelled and adds nothing. Otherwise it finishes as usual. */
  stopImport(workspace: string): void {
    for (const running of this.#imports) if (running.workspace === workspace) running.controller.abort()
  }

  async exportFile(request: ExportRequest, options: RunOptions = {}): Promise<ExportReport> {
    if (await this.#hasManyModels(request.workspace))
      return this.#parts.worker.run('export', 'exportFile', request, options)
    return (await import('./export-file.ts')).exportFile(request, this.#onThisThread(options))
  }

  exportForWindow(request: ExportRequest, signal?: AbortSignal): Promise<Compressed<ExportReport>> {
    return this.#parts.worker.run('export', 'exportForWindow', request, { signal })
  }

  async #hasManyModels(workspace: string): Promise<boolean> {
    return (await this.#parts.store.read(listWorkspaces)).some(
      ({ name, models }) => name === workspace && models > FEW_MODELS,
    )
  }

  #onThisThread({ signal, onProgress = () => {} }: RunOptions): TransferContext {
    const { store, vault, platform } = this.#parts
    return {
      platform,
      openStore: async () => ({ store, vault }),
      onProgress,
      throwIfCancelled() {
        if (signal?.aborted) throw new ModelbayError('MODEL_CANCELLED')
      },
    }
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
          this.#parts.changes.announce('transfer')
        },
      })
      if (!dry_run) this.#parts.changes.announce('models')
      return report
    } finally {
      this.#imports.delete(running)
    }
  }
}
