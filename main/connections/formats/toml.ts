import { type AST, getStaticTOMLValue, ParseError, parseTOML } from 'toml-eslint-parser'
import { isObject } from '#shared/json.ts'
import {
  append,
  cut,
  type Format,
  indentAt,
  type KeyPath,
  lineEnd,
  lineEndOf,
  lineStart,
  splice,
  startsWith,
  SyntaxFault,
} from './format.ts'

interface Located<Node> {
  path: readonly (string | number)[]
  node: Node
}

type Table = Located<AST.TOMLTopLevelTable | AST.TOMLTable | AST.TOMLInlineTable>
type Pair = Located<AST.TOMLKeyValue>

function parse(text: string): AST.TOMLProgram {
  try {
    return parseTOML(text, { tomlVersion: '1.1' })
  } catch (error) {
    throw error instanceof ParseError ? new SyntaxFault(error.lineNumber) : error
  }
}

function pairsOf({ path, node }: Table): Pair[] {
  const children: AST.TOMLNode[] = node.body
  return children
    .filter((child) => child.type === 'TOMLKeyValue')
    .map((pair) => ({ path: [...path, ...getStaticTOMLValue(pair.key)], node: pair }))
}

/** The top level first, then each table that has a header or braces. */
function tablesOf(text: string): Table[] {
  const withInline = (table: Table): Table[] => [
    table,
    ...pairsOf(table).flatMap(({ path, node: { value } }) =>
      value.type === 'TOMLInlineTable' ? withInline({ path, node: value }) : [],
    ),
  ]
  const [top] = parse(text).body
  const headed = top.body.filter((node) => node.type === 'TOMLTable').map((node) => ({ path: node.resolvedKey, node }))
  return [{ path: [], node: top }, ...headed].flatMap(withInline)
}

function serializeKey(path: KeyPath): string {
  return path.map((key) => (/^[\w-]+$/.test(key) ? key : serialize(key))).join('.')
}

function serialize(value: unknown): string {
  if (Array.isArray(value)) return `[${value.map(serialize).join(', ')}]`
  // TOML writes strings and numbers as JSON does, except that DEL must be escaped too.
  if (!isObject(value)) return JSON.stringify(value).replaceAll('\u007F', String.raw`\u007F`)
  const pairs = Object.entries(value).map(([key, inner]) => `${serializeKey([key])} = ${serialize(inner)}`)
  return `{ ${pairs.join(', ')} }`
}

function insert(text: string, table: Table, pair: string): string {
  const { node } = table
  const last = pairsOf(table).at(-1)?.node
  if (node.type === 'TOMLInlineTable') {
    const at = last?.range[1] ?? node.range[0] + 1
    return splice(text, at, at, last ? `, ${pair}` : ` ${pair} `)
  }
  const eol = lineEndOf(text)
  const above = last ?? (node.type === 'TOMLTable' ? node.key : undefined)
  if (above) {
    const at = lineEnd(text, above.range[1])
    return splice(text, at, at, eol + indentAt(text, above.range[0]) + pair)
  }
  // The file's first key. Editors look for a schema's address on the first line.
  const at = /^#:schema.*\r?\n/.exec(text)?.[0].length ?? 0
  return splice(text, at, at, pair + eol)
}

function set(text: string, path: KeyPath, value: unknown): string {
  const tables = tablesOf(text)
  const old = tables.flatMap(pairsOf).find((pair) => pair.path.length === path.length && startsWith(pair.path, path))
  if (old) return splice(text, ...old.node.value.range, serialize(value))
  const cleared = remove(text, path)
  if (cleared !== text) return set(cleared, path, value)

  const table = tables
    .filter((each) => startsWith(path, each.path))
    .reduce((deepest, each) => (each.path.length > deepest.path.length ? each : deepest))
  const rest = path.slice(table.path.length)
  const [header, pairs] = isObject(value) ? [path, value] : [path.slice(0, -1), { [path.at(-1) ?? '']: value }]
  // A table that braces or dotted keys have begun cannot get a header.
  const isBegun = pairsOf(table).some((pair) => pair.path[table.path.length] === rest[0])
  if (header.length === table.path.length || table.node.type === 'TOMLInlineTable' || isBegun) {
    return insert(text, table, `${serializeKey(rest)} = ${serialize(value)}`)
  }
  const lines = Object.entries(pairs).map(([key, inner]) => `${serializeKey([key])} = ${serialize(inner)}`)
  return append(text, [...(text === '' ? [] : ['']), `[${serializeKey(header)}]`, ...lines])
}

function cutPair(text: string, { range: [start, end], parent }: AST.TOMLKeyValue): string {
  if (parent.type !== 'TOMLInlineTable') return cut(text, start, end)
  const next = parent.body.find(({ range }) => range[0] > start)
  if (next) return splice(text, start, next.range[0])
  const previous = parent.body.at(-2)
  return previous ? splice(text, previous.range[1], end) : splice(text, ...parent.range, '{}')
}

/** Also cuts the blank line above the header. */
function cutHeader(text: string, { range: [start, end] }: AST.TOMLTable): string {
  const blank = /\n(\r?\n)$/.exec(text.slice(0, lineStart(text, start)))?.[1]?.length ?? 0
  return cut(splice(text, lineStart(text, start) - blank, lineStart(text, start)), start - blank, end - blank)
}

function remove(text: string, path: KeyPath): string {
  const tables = tablesOf(text)
  const pair = tables.flatMap(pairsOf).find((each) => startsWith(each.path, path))
  if (pair) return remove(cutPair(text, pair.node), path)
  const table = tables.find((each) => startsWith(each.path, path))?.node
  return table?.type === 'TOMLTable' ? remove(cutHeader(text, table), path) : text
}

export const toml: Format = {
  read(text) {
    const program = parse(text)
    // The library does not guard against prototype pollution.
    const unsafe = program.tokens.find((token) => ('string' in token ? token.string : token.value) === '__proto__')
    if (unsafe) throw new SyntaxFault(unsafe.loc.start.line)
    return getStaticTOMLValue(program)
  },
  set,
  remove,
}
