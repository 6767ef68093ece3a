import { oc, type } from '@orpc/contract'
import { z } from 'zod'
import type { Progress } from './backups.ts'
import type { Compressed } from './compressed.ts'
import type { ErrorInfo } from './errors.ts'
import { exportTarget } from './files.ts'
import { inWorkspace } from './inputs.ts'
import type { ModelView } from './models.ts'
import type { ProviderView } from './providers.ts'
import type { Role } from './roles.ts'

export const EXPORT_FORMATS = ['modelbay', 'litellm'] as const
export type ExportFormat = (typeof EXPORT_FORMATS)[number]

/** Other tools' settings, which can only be imported. */
export type ToolFormat = 'claude-code' | 'codex' | 'opencode' | 'claude-code-router' | 'cc-switch'

/** Something that was not carried. The error's hint says why. */
export interface LeftOut {
  /** The entry, as its file names it. */
  name: string
  error: ErrorInfo
}

/** An environment variable that stands for a key or a header's value. */
export interface Variable {
  name: string
  provider: string
  /** Where its value is sent. */
  host: string
}

export interface ImportedProvider extends Pick<
  ProviderView,
  'name' | 'host' | 'base_urls' | 'key_status' | 'key_count'
> {
  /** `joined`: the workspace has it, and it gains models. `filled`: it was waiting for keys, and gets them. */
  change: 'added' | 'joined' | 'filled'
}

export interface ImportedRole {
  role: Role
  /** Of a model or a route. */
  name: string
  /** It takes the role, and enters service, when it passes its test. */
  is_awaited: boolean
}

/** What an import does, or would do. */
export interface ImportChanges {
  providers: ImportedProvider[]
  models: Pick<
    ModelView,
    'name' | 'provider' | 'api_protocol' | 'base_url' | 'model' | 'key_status' | 'trust_status' | 'is_default'
  >[]
  routes: { name: string; members: string[] }[]
  /** Routes of the workspace that get other members, or another order. */
  changed_routes: { name: string; members: string[]; before: string[] }[]
  /** The added route that becomes the default. */
  default_route: string | null
  /** Only roles that were unset. */
  roles: ImportedRole[]
  /** Those that are set are copied. The others are missing. With `is_file`, the name is a file's path. */
  variables: (Variable & { is_set: boolean; is_file?: boolean })[]
  /** On entries that are added, such as parts that are left out. */
  notes: LeftOut[]
}

export interface ImportReport extends ImportChanges {
  format: ExportFormat | ToolFormat | 'staffdeck'
  dry_run: boolean
  /** Stands for exactly these changes, keys included, in the process that gave it. */
  digest: string
  skipped: LeftOut[]
  /** A StaffDeck database's tenants. With several, nothing is added until one is chosen. */
  tenants: string[]
  /** It has keys that its APP_SECRET would open. */
  wants_secret: boolean
}

export interface ExportReport {
  path: string
  providers: number
  models: number
  routes: number
  /** To be set where the file is used. */
  variables: Variable[]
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
  importFile: oc.input(importRequest).output(type<Compressed<ImportReport>>()),
  /** Of the import or dry run that is under way, if any. The `transfer` topic says when it moves. */
  importProgress: oc.input(inWorkspace).output(type<Progress | null>()),
  /** Makes `importFile` fail with `MODEL_CANCELLED`, unless it is too late. */
  stopImport: oc.input(inWorkspace).output(type<void>()),
  exportFile: oc.input(exportRequest).output(type<Compressed<ExportReport>>()),
}
