import type { Changes } from '#main/events/changes.ts'
import type { Platform } from '#main/platform.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Store } from '#main/store/store.ts'
import type { Progress } from '#shared/backups.ts'
import type { ExportReport, ExportRequest, ImportReport, ImportRequest } from '#shared/transfer.ts'
import { Pace } from './pace.ts'

export interface TransferParts {
  store: Store
  vault: Vault
  changes: Changes
  platform: Platform
}

/** Moves models and routes in and out. The formats load on first use, since most commands never need them. */
export class Transfer {
  readonly #parts: TransferParts
  readonly #imports = new Set<{ workspace: string; stopping: AbortController; pace: Pace }>()

  constructor(parts: TransferParts) {
    this.#parts = parts
  }

  async importFile(request: ImportRequest, signal?: AbortSignal): Promise<ImportReport> {
    const stopping = new AbortController()
    const stopped = signal ? AbortSignal.any([signal, stopping.signal]) : stopping.signal
    const pace = new Pace(stopped, () => this.#parts.changes.announce('transfer'))
    const underWay = { workspace: request.workspace, stopping, pace }
    this.#imports.add(underWay)
    try {
      const { importFile } = await import('./import-file.ts')
      return await importFile(this.#parts, request, pace)
    } finally {
      this.#imports.delete(underWay)
    }
  }

  /** Null until a file has been read, since its size is not known before. */
  importProgress(workspace: string): Progress | null {
    const progress = [...this.#imports].find((one) => one.workspace === workspace)?.pace.progress
    return progress?.total ? progress : null
  }

  /** The import itself says whether this came in time: it fails as cancelled and adds nothing, or it reports as usual. */
  stopImport(workspace: string): void {
    for (const one of this.#imports) if (one.workspace === workspace) one.stopping.abort()
  }

  async exportFile(request: ExportRequest, signal?: AbortSignal): Promise<ExportReport> {
    const { exportFile } = await import('./export-file.ts')
    return exportFile(this.#parts, request, new Pace(signal))
  }
}
