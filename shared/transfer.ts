import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Progress } from './backups.ts'
import type { ErrorInfo } from './errors.ts'
import { exportTarget } from './files.ts'
import { inWorkspace } from './inputs.ts'
import type { ModelView } from './models.ts'

export const EXPORT_FORMATS = ['modelbay', 'litellm'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/** Something that was not carried. The error's hint says why. */
export interface LeftOut {
  /** The entry, as its file names it. */
  name: string
  error: ErrorInfo
}

export interface ImportReport {
  format: ExportFormat | 'staffdeck'
  dry_run: boolean
  /** Stands for exactly these changes, keys included, in the process that gave it. */
  digest: string
  models: Pick<
    ModelView,
    'name' | 'api_protocol' | 'base_url' | 'model' | 'key_status' | 'trust_status' | 'is_default'
  >[]
  routes: { name: string; members: string[] }[]
  /** Routes of the workspace that get other members, or another order. */
  changed_routes: { name: string; members: string[]; before: string[] }[]
  skipped: LeftOut[]
  /** On entries that are added: parts left out, and each variable that is copied (`variable_copied`), with its host. */
  notes: LeftOut[]
  /** A StaffDeck database's tenants. With several, nothing is added until one is chosen. */
  tenants: string[]
  /** It has keys that its APP_SECRET would open. */
  wants_secret: boolean
}

export interface ExportReport {
  path: string
  models: number
  routes: number
  skipped: LeftOut[]
  notes: LeftOut[]
}

const importRequest = inWorkspace.extend({
  path: z.string().min(1),
  dry_run: z.boolean(),
  tenant: z.string().optional(),
  app_secret: z.string().optional(),
  /** A dry run's `digest`. The import fails with the reason `import_changed` if it would now do anything else. */
  previewed: z.string().optional(),
})
export type ImportRequest = z.infer<typeof importRequest>

const exportRequest = inWorkspace.extend({ ...exportTarget.shape, format: z.enum(EXPORT_FORMATS) })
export type ExportRequest = z.infer<typeof exportRequest>

export const transferContract = {
  /** All or nothing, and it overwrites no model. A dry run reports what a real one would do. */
  importFile: oc.input(importRequest).output(type<ImportReport>()),
  /** Of the import or dry run that is under way, if any. The `transfer` topic says when it moves. */
  importProgress: oc.input(inWorkspace).output(type<Progress | null>()),
  /** Makes `importFile` fail with `MODEL_CANCELLED`, unless it is too late. */
  stopImport: oc.input(inWorkspace).output(type<void>()),
  exportFile: oc.input(exportRequest).output(type<ExportReport>()),
}
