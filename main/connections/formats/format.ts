import type { JsonObject } from '#shared/json.ts'

export type KeyPath = readonly string[]

/** Reads and edits one kind of settings file. An edit leaves all other text as it is, with its comments and layout. */
export interface Format {
  /** Throws a `SyntaxFault` where the text is not of this format. */
  read(text: string): JsonObject
  /** Makes the parents that are missing. */
  set(text: string, path: KeyPath, value: unknown): string
  remove(text: string, path: KeyPath): string
}

/** Holds no text of the file, which may have keys in it. */
export class SyntaxFault extends Error {
  readonly line: number

  constructor(line: number) {
    super(`Syntax error on line ${line}`)
    this.line = line
  }
}

export function lineEndOf(text: string): string {
  return /\r?\n/.exec(text)?.[0] ?? '\n'
}

export function lineStart(text: string, at: number): number {
  return text.slice(0, at).lastIndexOf('\n') + 1
}

/** Where the line that holds `at` ends, before its line break. */
export function lineEnd(text: string, at: number): number {
  return at + text.slice(at).search(/\r?\n|$/)
}

export function indentAt(text: string, at: number): string {
  return /^[ \t]*/.exec(text.slice(lineStart(text, at)))?.[0] ?? ''
}

export function splice(text: string, start: number, end: number, inserted = ''): string {
  return text.slice(0, start) + inserted + text.slice(end)
}

/** Adds lines at the end. A text that had no final line break gets none. */
export function append(text: string, lines: readonly string[]): string {
  const eol = lineEndOf(text)
  return text === '' || text.endsWith('\n') ? text + lines.join(eol) + eol : text + eol + lines.join(eol)
}

/** Cuts a range out, and its line too if nothing else is on it. */
export function cut(text: string, start: number, end: number): string {
  const [from, to] = [lineStart(text, start), lineEnd(text, end)]
  if ((text.slice(from, start) + text.slice(end, to)).trim() !== '') return splice(text, start, end)
  if (to === text.length) return text.slice(0, from).replace(/\r?\n$/, '')
  return splice(text, from, text.indexOf('\n', to) + 1)
}

export function startsWith(path: readonly unknown[], prefix: readonly unknown[]): boolean {
  return prefix.every((key, index) => key === path[index])
}
