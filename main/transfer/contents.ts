// What every reader gives and every writer takes, and the helpers that they share.
import { scrub } from '#main/log/scrub.ts'
import type { ModelInput } from '#main/models/fields.ts'
import type { Provider } from '#main/store/schema.ts'
import type { DefaultClaim } from '#main/store/upgrade/repair-defaults.ts'
import type { TaskContext } from '#main/worker/serve-tasks.ts'
import { type ErrorInfo, type ErrorReason, ModelbayError } from '#shared/errors.ts'
import type { JsonObject } from '#shared/json.ts'
import type { ModelView } from '#shared/models.ts'
import type { RoleHolders } from '#shared/roles.ts'
import type { ExportReport, ImportReport, LeftOut } from '#shared/transfer.ts'

export const MAX_ENTRIES = 20_000
const MAX_LABEL_LENGTH = 120
const NUMERIC_FIELD =
  /^(?:version|order|temperature|top_p|seed|\w+_penalty|max_\w*tokens|context_window|max_output|price_multiplier)$/
const DECIMAL = /^-?\d+(?:\.\d+)?$/

export type TransferContext = Pick<TaskContext, 'platform' | 'openStore' | 'onProgress' | 'throwIfCancelled'>

export type VariableUse = Omit<ImportReport['variables'][number], 'provider'>

/** A provider as its file describes it, not yet checked. */
export interface ProviderEntry {
  fields: JsonObject
  /** Where the file itself brings its credentials. */
  given?: { keys: string[]; headers: Record<string, string>; variables: VariableUse[] }
  notes: ModelbayError[]
}

/** A model as its file describes it, not yet checked. */
export interface ModelEntry {
  input: ModelInput
  notes: ModelbayError[]
  /** The name of one of the file's `providers`, whose credentials it uses. */
  provider?: unknown
  /** Where it brings its own credentials: what the file calls their provider. */
  provider_name?: unknown
  /** Where it brings its own credentials: their provider's price multiplier. */
  price_multiplier?: unknown
  /** The variable that should hold its key. Models that wait for the same one share a provider. */
  key_variable?: string
  variables?: VariableUse[]
  /** A LiteLLM entry's `model_name`. Where it has several entries, each one's own name holds only within the file. */
  group?: string
  /** For a model that is named after its id: the name to use if that is taken. It matches a saved model of any name. */
  spare_name?: string
  /** Only for a model that was in service in StaffDeck, and is imported with all its settings. */
  legacy?: DefaultClaim & { is_default: boolean }
}

export interface Entry<Read> {
  label: string
  /** Throws where the entry cannot be imported. */
  read(): Read
}

export interface RouteEntry {
  label: string
  name: unknown
  /** The names of models in the same file. */
  members: unknown
  /** It stands for a repeated `model_name`. */
  is_group?: boolean
  is_default?: boolean
}

export interface Contents
  extends Pick<ImportReport, 'format'>, Partial<Pick<ImportReport, 'tenants' | 'wants_secret'>> {
  providers?: Entry<ProviderEntry>[]
  models: Entry<ModelEntry>[]
  routes: RouteEntry[]
  /** Names of the file's models or routes. Each takes its role on passing its test, unless the role is set already. */
  roles?: RoleHolders
  /** Parts of the file that are neither a model nor a route. */
  skipped?: LeftOut[]
}

export interface Outgoing {
  providers: Provider[]
  models: ModelView[]
  routes: { name: string; members: string[]; is_default: boolean }[]
  roles: RoleHolders
}

export interface Written extends Pick<ExportReport, 'variables' | 'notes'> {
  text: string
}

/** `field` is empty for a fault of a whole entry. */
export function fault(field: string, reason: ErrorReason, params: ErrorInfo['params'] = {}): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field: field || undefined, reason, params })
}

/** False where `check` refuses its input. Any other error is thrown. */
export function passes(check: () => unknown): boolean {
  try {
    check()
    return true
  } catch (error) {
    if (error instanceof ModelbayError) return false
    throw error
  }
}

export function leftOut(name: string, error: unknown): LeftOut {
  if (error instanceof ModelbayError) return { name, error: error.toJSON() }
  throw error
}

/** A name from a file, made safe to show. Where there is none, `place` says where the entry is. */
export function labelOf(name: unknown, place = '?'): string {
  if (typeof name !== 'string' || !name.trim()) return place
  return scrub(name.trim().slice(0, MAX_LABEL_LENGTH)).replaceAll(/[\p{Cc}\p{Bidi_Control}]/gu, '\uFFFD')
}

export function listAt(field: string, value: unknown): unknown[] {
  const list = value ?? []
  if (!Array.isArray(list)) throw fault(field, 'list_expected')
  if (list.length > MAX_ENTRIES) throw fault(field, 'too_many_entries', { max: MAX_ENTRIES })
  return list
}

/** People and templates put numbers in quotes. Where a field can only be a number, that is not ambiguous. */
export function unquoteNumbers(fields: JsonObject): JsonObject {
  return Object.fromEntries(
    Object.entries(fields).map(([name, value]) => [
      name,
      typeof value === 'string' && NUMERIC_FIELD.test(name) && DECIMAL.test(value) ? Number(value) : value,
    ]),
  )
}

export function hostOf(url = ''): string {
  return URL.parse(url)?.host ?? ''
}
