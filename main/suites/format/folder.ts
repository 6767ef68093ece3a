// The files that a suite names with `file://`.
import { realpath, stat } from 'node:fs/promises'
import { extname, isAbsolute, relative, resolve, sep } from 'node:path'
import { MAX_TEXT_BYTES, readStart, textOf } from '#main/files/read-file.ts'
import { readYamlText } from '#main/transfer/yaml-text.ts'
import { ModelbayError } from '#shared/errors.ts'
import { readJsonText } from '#shared/json-text.ts'
import { Place, shorten } from './place.ts'

export const MAX_SUITE_MIB = 50
const TEXT_EXTENSIONS = new Set('.txt .md .j2 .html .xml .json .jsonl .yaml .yml .csv .tsv'.split(' '))

export interface SourceFile {
  name: string
  text: string
}

export function isFileReference(value: unknown): value is `file://${string}` {
  return typeof value === 'string' && value.startsWith('file://')
}

export function extensionOf(name: string): string {
  return extname(name).toLowerCase()
}

export class SuiteFolder {
  readonly #root: string | null
  #size = 0

  /** `root` has no links in it. It is null for a suite that came as text. */
  constructor(root: string | null) {
    this.#root = root
  }

  async read(reference: string, place: Place): Promise<SourceFile> {
    const name = reference.replace(/^file:\/\//, '')
    const params = { name: shorten(name) }
    if (/[*{]|:\/\//.test(name) || !TEXT_EXTENSIONS.has(extensionOf(name))) throw place.unsupported(reference)
    const root = this.#root
    if (root === null) throw place.fault('suite_file_alone', params)
    const confine = (path: string): string => {
      const inside = relative(root, path)
      if (inside.split(sep)[0] === '..' || isAbsolute(inside)) throw place.fault('suite_file_outside', params)
      return path
    }
    // Before the disk is touched, and again with links followed.
    const path = await realpath(confine(resolve(root, name))).then(confine, () => null)
    // Reading a pipe would never end.
    if (path === null || !(await stat(path)).isFile()) throw place.fault('suite_file_missing', params)
    const text = await readSuiteSource(path).catch((error: unknown) => rethrowIn(name, error))
    this.#size += text.length
    if (this.#size > MAX_SUITE_MIB * 2 ** 20) throw place.fault('suite_too_large', { max: MAX_SUITE_MIB })
    return { name, text }
  }
}

/** UTF-8, or the UTF-16 that Excel calls Unicode Text. */
export async function readSuiteSource(path: string): Promise<string> {
  const bytes = await readStart(path, MAX_TEXT_BYTES, 'suite')
  const isUtf16 = bytes[0] === 0xff && bytes[1] === 0xfe && bytes.length <= MAX_TEXT_BYTES
  return isUtf16 ? new TextDecoder('utf-16le').decode(bytes) : textOf(bytes, 'suite')
}

export function parseDocument({ name, text }: SourceFile): { value: unknown; place: Place } {
  try {
    const value = extensionOf(name) === '.json' ? readJsonText(text, name) : readYamlText(text, name)
    return { value, place: Place.inDocument(name, text) }
  } catch (error) {
    // The parser gives no line for `{{name}}` without quotes, which is the commonest slip.
    const unquoted = text.split('\n').findIndex((line) => /^\s*(- |(- )?\w+: )\{\{/.test(line))
    if (error instanceof ModelbayError && error.details.params?.line === 1 && unquoted >= 0)
      throw Place.named(`${name}:${unquoted + 1}`).fault('suite_text_expected')
    return rethrowIn(name, error)
  }
}

/** A suite may have several files, so a fault says which. */
function rethrowIn(name: string, error: unknown): never {
  throw error instanceof ModelbayError ? new ModelbayError(error.code, { ...error.details, field: name }) : error
}
