import type { Changes } from '#main/events/changes.ts'
import type { Platform } from '#main/platform.ts'
import type { Vault } from '#main/secrets/vault.ts'
import type { Store } from '#main/store/store.ts'
import type { ExportFormat, ExportReport, ImportReport } from '#shared/transfer.ts'

export interface TransferParts {
  store: Store
  vault: Vault
  changes: Changes
  platform: Platform
}

export interface ImportRequest {
  workspace: string
  path: string
  dry_run: boolean
  tenant?: string
  app_secret?: string
}

export interface ExportRequest {
  workspace: string
  path: string
  format: ExportFormat
}

/** Moves models and routes in and out. The formats load on first use, since most commands never need them. */
export class Transfer {
  readonly #parts: TransferParts

  constructor(parts: TransferParts) {
    this.#parts = parts
  }

  async importFile(request: ImportRequest): Promise<ImportReport> {
    const { importFile } = await import('./import-file.ts')
    return importFile(this.#parts, request)
  }

  async exportFile(request: ExportRequest): Promise<ExportReport> {
    const { exportFile } = await import('./export-file.ts')
    return exportFile(this.#parts, request)
  }
}
