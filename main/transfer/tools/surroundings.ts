// What an imported file may draw on besides its own text: the environment, and other files.
//
// Anyone may have written the file, so each such value keeps its source, which the preview shows with its host.
// Only the user's own settings, at a tool's usual path, may use variables that they do not name, or other folders.
import { readFileSync, realpathSync, statSync } from 'node:fs'
import { dirname, join, resolve } from 'node:path'
import { MAX_TEXT_BYTES, textOf } from '#main/files/read-file.ts'
import { type Environment, readVariable } from '#main/models/key-variable.ts'
import { readJsonText } from '#shared/json-text.ts'
import type { JsonObject } from '#shared/json.ts'
import type { VariableUse } from '../contents.ts'
import { isVendorsOwn } from '../provider-variables.ts'
import { SOURCES } from './sources.ts'
import { mapping, text } from './values.ts'

/** A key, a header's value or a URL. It has no `value` if one of its sources is not set. */
export interface Sourced {
  value?: string
  sources: Omit<VariableUse, 'host'>[]
}

export interface OtherFile {
  /** With its links resolved. */
  path: string
  text: string
}

/** `$NAME`, `${NAME}`, and OpenCode's `{env:NAME}` and `{file:PATH}`. */
const REFERENCE = /\$\{(?:env:)?(\w+)\}|(?<!\w)\$([A-Z_][A-Z\d_]*)\b|\{env:([^{}]+)\}|\{file:([^{}]+)\}/g

export const literal = (value: string): Sourced => ({ value, sources: [] })

export function fromFile({ path }: OtherFile, value: string): Sourced {
  return { value, sources: [{ name: path, is_set: true, is_file: true }] }
}

/** A companion file that is broken reads as empty. */
export function jsonIn(file: OtherFile | undefined): JsonObject {
  return mapping(attempt(() => file && readJsonText(file.text, 'path')))
}

function attempt<Result>(work: () => Result): Result | undefined {
  try {
    return work()
  } catch {
    return undefined
  }
}

const realPath = (path: string): string | undefined => attempt(() => realpathSync(path))

export class Surroundings {
  readonly path: string
  readonly env: Environment
  readonly home: string | undefined
  /** The file is where one of the tools keeps this user's settings. */
  readonly isOwn: boolean

  constructor(path: string, env: Environment) {
    const home = env.HOME || env.USERPROFILE
    const usual = home ? SOURCES.flatMap((source) => source.paths(home, env)) : []
    const real = realPath(path)
    this.path = resolve(path)
    this.env = env
    this.home = home
    this.isOwn = real !== undefined && usual.map(realPath).includes(real)
  }

  variable(name: string): Sourced {
    const value = readVariable(this.env, name)?.trim()
    return { value, sources: [{ name, is_set: value !== undefined }] }
  }

  /** Of the variables that a tool reads by default, the first that is set. `url` is where its value would be sent. */
  usualVariable(names: string[], url = ''): Sourced | undefined {
    return names
      .filter((name) => this.isOwn || isVendorsOwn(name, url))
      .map((name) => this.variable(name))
      .find(({ value }) => value !== undefined)
  }

  /** A relative path starts at the imported file's folder. */
  file(named: string): OtherFile | undefined {
    const folder = dirname(this.path)
    const path = realPath(
      this.home && named.startsWith('~/') ? join(this.home, named.slice(2)) : resolve(folder, named),
    )
    if (path === undefined || !(this.isOwn || dirname(path) === realPath(folder))) return undefined
    return attempt(() => {
      // Reading a pipe or a device might never end.
      const stats = statSync(path)
      if (!stats.isFile() || stats.size > MAX_TEXT_BYTES) return undefined
      return { path, text: textOf(readFileSync(path), 'path') }
    })
  }

  /** The first of the fields that has text, with its references filled in. */
  expand(...fields: unknown[]): Sourced | undefined {
    const written = text(...fields)
    if (written === undefined) return undefined
    const sources: Sourced['sources'] = []
    const value = written.replaceAll(REFERENCE, (_all, braced?: string, bare?: string, env?: string, file?: string) => {
      const part = file === undefined ? this.variable(braced ?? bare ?? env ?? '') : this.#fileText(file.trim())
      sources.push(...part.sources)
      return part.value ?? ''
    })
    return { value: sources.every(({ is_set }) => is_set) ? value : undefined, sources }
  }

  expandAll(fields: unknown): Record<string, Sourced> {
    const expanded = Object.entries(mapping(fields)).flatMap(([name, value]) => {
      const sourced = this.expand(typeof value === 'number' || typeof value === 'boolean' ? String(value) : value)
      return sourced ? [[name, sourced] as const] : []
    })
    return Object.fromEntries(expanded)
  }

  #fileText(named: string): Sourced {
    const file = this.file(named)
    const value = text(file?.text)
    return file && value ? fromFile(file, value) : { sources: [{ name: named, is_set: false, is_file: true }] }
  }
}
