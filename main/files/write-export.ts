import type { Stats } from 'node:fs'
import { readFile, realpath, rename, stat, writeFile } from 'node:fs/promises'
import { basename, dirname, join, sep } from 'node:path'
import { withDraft } from '#main/store/drafts.ts'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'
import type { ExportTarget } from '#shared/files.ts'
import { readStart } from './read-file.ts'

/** How to tell an earlier export of one kind from the user's own file. */
export interface ExportKind {
  /** What every such export begins with. */
  start: string
  /** For a format in which people also write by hand. */
  isUnedited?(text: string): boolean
}

/**
 * Writes all of `text` or nothing, and never among the files of `dataFolder`, whatever links lead there. Without
 * `force`, it replaces only an empty file or an earlier export of the same kind.
 */
export async function writeExport(
  request: ExportTarget,
  kind: ExportKind,
  text: string | AsyncIterable<string>,
  dataFolder: string,
): Promise<void> {
  const { target, existing } = await checkExport(request, kind, dataFolder)
  await withDraft(dirname(target), async (draft) => {
    const staged = join(draft, 'export')
    await writeFile(staged, text, { flag: 'wx', flush: true, mode: existing?.mode })
    // A long export leaves time for someone to save a file there.
    const latest = await statOf(request.path)
    if (latest?.ctimeMs !== existing?.ctimeMs) await requireReplaceable(request, kind, latest)
    await rename(staged, target)
  }).catch(refuseAsUnwritable)
}

/** Refuses a path that `writeExport` would refuse, and writes nothing. `target` is the path with its links followed. */
export async function checkExport(
  request: ExportTarget,
  kind: ExportKind,
  dataFolder: string,
): Promise<{ target: string; existing?: Stats }> {
  const { path } = request
  try {
    const existing = await statOf(path)
    if (existing && !existing.isFile()) throw refusal('file_not_regular')
    const target = existing ? await realpath(path) : join(await realpath(dirname(path)), basename(path))
    // A download is written to a draft in the data folder, which holds none of the user's data.
    if (target.startsWith((await realpath(dataFolder)) + sep) && !dirname(target).endsWith('.draft'))
      throw refusal('file_in_data_folder')
    await requireReplaceable(request, kind, existing)
    return { target, existing }
  } catch (cause) {
    return refuseAsUnwritable(cause)
  }
}

async function requireReplaceable({ path, force }: ExportTarget, kind: ExportKind, file?: Stats): Promise<void> {
  if (!force && file?.size && !(await isEarlierExport(path, kind))) throw refusal('file_not_an_export')
}

function refuseAsUnwritable(cause: unknown): never {
  throw cause instanceof ModelbayError ? cause : refusal('file_unwritable', cause)
}

async function isEarlierExport(path: string, kind: ExportKind): Promise<boolean> {
  try {
    const start = await readStart(path, Buffer.byteLength(kind.start), 'path')
    if (!start.toString().startsWith(kind.start)) return false
    // Git on Windows changes the line endings of a file that nobody has edited.
    return kind.isUnedited?.((await readFile(path, 'utf8')).replaceAll('\r\n', '\n')) ?? true
  } catch {
    // It cannot be read or parsed, so it is not known to be ours.
    return false
  }
}

function statOf(path: string): Promise<Stats | undefined> {
  return stat(path).catch(() => undefined)
}

function refusal(reason: ErrorReason, cause?: unknown): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field: 'path', reason }, { cause })
}
