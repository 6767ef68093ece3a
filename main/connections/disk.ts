// Reading and replacing another tool's files.
import { constants, existsSync } from 'node:fs'
import {
  access,
  chmod,
  chown,
  mkdir,
  readFile,
  readlink,
  realpath,
  rename,
  rm,
  rmdir,
  stat,
  writeFile,
} from 'node:fs/promises'
import { dirname, join, resolve } from 'node:path'
import { sweepDraftsIn, withDraft } from '#main/store/drafts.ts'
import { codeOf } from '#main/store/store-errors.ts'
import { type ErrorReason, ModelbayError } from '#shared/errors.ts'
import type { SettingsFile, Text } from './settings-text.ts'

const MAX_BYTES = 2 ** 20
const PRIVATE = 0o600

export interface Edit extends SettingsFile {
  before: Text
  after: Text
}

export async function readText(path: string): Promise<Text> {
  try {
    const file = await stat(path)
    if (!file.isFile() || file.size > MAX_BYTES) throw new Error('Not a settings file')
    return new TextDecoder('utf-8', { fatal: true, ignoreBOM: true }).decode(await readFile(path))
  } catch (cause) {
    if (codeOf(cause) === 'ENOENT') return null
    throw refusal('connect_unreadable', path, cause)
  }
}

/** Replaces every file or none. */
export async function replaceAll([first, ...rest]: readonly Edit[]): Promise<void> {
  if (!first) return
  await replace(first)
  try {
    await replaceAll(rest)
  } catch (error) {
    await replace({ ...first, before: first.after, after: first.before })
    throw error
  }
}

export async function isAnyWritten(edits: readonly Edit[]): Promise<boolean> {
  const texts = await Promise.all(edits.map(({ path }) => readText(path).catch(() => undefined)))
  return edits.some(({ before, after }, index) => before !== after && texts[index] === after)
}

async function replace({ path, before, after }: Edit): Promise<void> {
  const requireUnchanged = async (): Promise<void> => {
    if ((await readText(path)) !== before) throw refusal('connect_file_changed', path)
  }
  try {
    const target = await followLinks(path)
    // A killed process may have left a copy of the settings, with their keys.
    await sweepDraftsIn(dirname(target))
    if (before === after) return
    if (after === null) return await requireUnchanged().then(() => rm(target))
    const existing = before === null ? undefined : await stat(target)
    // A rename would replace even a file that its owner has made read-only.
    if (existing) await access(target, constants.W_OK)
    await mkdir(dirname(target), { recursive: true, mode: 0o700 })
    await withDraft(dirname(target), async (draft) => {
      const staged = join(draft, 'settings')
      await writeFile(staged, after, { flag: 'wx', flush: true, mode: PRIVATE })
      if (existing) {
        await chown(staged, existing.uid, existing.gid)
        await chmod(staged, existing.mode)
      }
      await requireUnchanged()
      await rename(staged, target)
    })
  } catch (cause) {
    throw cause instanceof ModelbayError ? cause : refusal('connect_unwritable', path, cause)
  }
}

/**
 * Unlike `realpath`, follows a link whose target is missing. A loop cannot get here, since reading it failed earlier.
 */
async function followLinks(path: string): Promise<string> {
  const link = await readlink(path).catch(() => undefined)
  return link === undefined ? path : followLinks(resolve(await realpath(dirname(path)), link))
}

/** The folders that writing `path` would make, the deepest first. */
export function missingFolders(path: string): string[] {
  const folder = dirname(path)
  return existsSync(folder) || folder === path ? [] : [folder, ...missingFolders(folder)]
}

export async function removeIfEmpty(folders: readonly string[]): Promise<void> {
  for (const folder of folders) await rmdir(folder).catch(() => {})
}

/** Whether every user may read the file and enter its folders. Windows has no such modes. */
export async function isReadableByAll(path: string): Promise<boolean> {
  const allows = async (at: string, bit: number): Promise<boolean> =>
    ((await stat(at)).mode & bit) !== 0 && (dirname(at) === at || (await allows(dirname(at), constants.S_IXOTH)))
  return process.platform !== 'win32' && existsSync(path) && allows(await realpath(path), constants.S_IROTH)
}

function refusal(reason: ErrorReason, path: string, cause?: unknown): ModelbayError {
  return new ModelbayError('INPUT_INVALID', { reason, params: { path } }, { cause })
}
