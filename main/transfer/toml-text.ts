import { getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser'
import type { JsonObject } from '#shared/json.ts'
import { fault } from './contents.ts'

const TABLE_OR_PAIR = /^(?:\[\[?[ \t]*[a-z_][^\n]*\]|(?:[\w.-]+|"[^"\n]*")\s*=)/i

/** By its first line that is neither blank nor a comment. */
export function isToml(text: string): boolean {
  return TABLE_OR_PAIR.test(/^[^\S\r\n]*([^\s#].{0,500})/m.exec(text)?.[1] ?? '')
}

/** A fault names its line, and quotes nothing. */
export function readTomlText(text: string, field: string): JsonObject {
  try {
    const tree = parseTOML(text, { tomlVersion: '1.1' })
    // The library does not guard against prototype pollution.
    const unsafe = tree.tokens.find((token) => ('string' in token ? token.string : token.value) === '__proto__')
    if (unsafe) throw fault(field, 'toml_syntax', { line: unsafe.loc.start.line })
    return getStaticTOMLValue(tree)
  } catch (error) {
    if (error instanceof RangeError) throw fault(field, 'nested_too_deeply')
    throw error instanceof ParseError ? fault(field, 'toml_syntax', { line: error.lineNumber }) : error
  }
}
