import { randomUUID } from 'node:crypto'
import { realpath, rename, rm, stat, writeFile } from 'node:fs/promises'
import { basename, dirname, join, sep } from 'node:path'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'

/** Writes all of `text` or nothing, and never inside `dataFolder`, whatever links lead there. */
export async function replaceFile(
  path: string,
  text: string | AsyncIterable<string>,
  dataFolder: string,
): Promise<void> {
  try {
    const existing = await stat(path).catch(() => undefined)
    if (existing && !existing.isFile()) throw refusal('file_not_regular')
    const target = existing ? await realpath(path) : join(await realpath(dirname(path)), basename(path))
    if (target.startsWith((await realpath(dataFolder)) + sep)) throw refusal('file_in_data_folder')

    const staged = join(dirname(target), `.${randomUUID()}.partial`)
    await writeFile(staged, text, { flag: 'wx', flush: true, mode: existing?.mode })
      .then(() => rename(staged, target))
      .finally(() => rm(staged, { force: true }))
  } catch (cause) {
    throw cause instanceof ModelbayError ? cause : refusal('file_unwritable', cause)
  }
}

function refusal(reason: ErrorReason, cause?: unknown): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { field: 'path', reason }, { cause })
}
