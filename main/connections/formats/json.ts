// JSON with comments. The library's own `modify` reformats the lines around an edit, and drops comments beside it.
import { createScanner, getNodeValue, type Node, type ParseError, parseTree } from 'jsonc-parser'
import type { JsonObject } from '#shared/json.ts'
import { append, cut, type Format, indentAt, type KeyPath, lineEndOf, splice, SyntaxFault } from './format.ts'

const endOf = ({ offset, length }: Node): number => offset + length

/** Undefined for a text of nothing but comments and space. */
function parse(text: string): Node | undefined {
  const faults: ParseError[] = []
  const root = parseTree(text, faults, { allowTrailingComma: true, allowEmptyContent: true })
  const faultAt = faults[0]?.offset ?? (root && root.type !== 'object' ? root.offset : undefined)
  if (faultAt !== undefined) throw new SyntaxFault(text.slice(0, faultAt).split('\n').length)
  return root
}

/** Of two properties with one name, readers take the last. */
function find(node: Node | undefined, path: KeyPath): Node | undefined {
  return path.reduce(
    (parent, key) => parent?.children?.findLast(({ children }) => children?.[0]?.value === key)?.children?.[1],
    node,
  )
}

function commaAfter(text: string, node: Node): number | undefined {
  const scanner = createScanner(text, true)
  scanner.setPosition(endOf(node))
  scanner.scan()
  return text[scanner.getTokenOffset()] === ',' ? scanner.getTokenOffset() : undefined
}

/** Without `indent`, the value is written on one line. */
function serialize(text: string, value: unknown, indent?: string): string {
  if (indent === undefined) return JSON.stringify(value)
  return JSON.stringify(value, null, indentStep(text)).replaceAll('\n', lineEndOf(text) + indent)
}

function indentStep(text: string): string {
  return /^[ \t]+(?=")/m.exec(text)?.[0] ?? '  '
}

function insert(text: string, object: Node, key: string, value: unknown): string {
  const last = object.children?.at(-1)
  const inside = text.slice(object.offset, endOf(object) - 1)
  const filled = inside.trimEnd().length
  const lineBreak = inside.slice(filled).search(/\r?\n/)
  const at = object.offset + filled + Math.max(lineBreak, 0)
  const hasTrailingComma = last !== undefined && commaAfter(text, last) !== undefined

  let added = ` ${JSON.stringify(key)}: ${serialize(text, value)}${hasTrailingComma ? ',' : ''}`
  if (!last || inside.includes('\n')) {
    const [eol, outer] = [lineEndOf(text), indentAt(text, object.offset)]
    const isOnOwnLine = last && text.slice(object.offset, last.offset).includes('\n')
    const indent = isOnOwnLine ? indentAt(text, last.offset) : outer + indentStep(text)
    const property = `${JSON.stringify(key)}: ${serialize(text, value, indent)}${hasTrailingComma ? ',' : ''}`
    added = eol + indent + property + (lineBreak < 0 && !last ? eol + outer : '')
  }
  const edited = splice(text, at, at, added)
  return last && !hasTrailingComma ? splice(edited, endOf(last), endOf(last), ',') : edited
}

function set(text: string, path: KeyPath, value: unknown): string {
  const root = parse(text)
  if (!root) return set(append(text, ['{}']), path, value)
  const old = find(root, path)
  if (old) return splice(text, old.offset, endOf(old), serialize(text, value, indentAt(text, old.offset)))
  const [parents, key = ''] = [path.slice(0, -1), path.at(-1)]
  const parent = find(root, parents)
  return parent ? insert(text, parent, key, value) : set(text, parents, { [key]: value })
}

function remove(text: string, path: KeyPath): string {
  const property = find(parse(text), path)?.parent
  if (!property) return text
  const siblings = property.parent?.children ?? []
  const previous = siblings[siblings.indexOf(property) - 1]
  const comma = commaAfter(text, property) ?? (previous && commaAfter(text, previous))
  const cutProperty = (from: string): string => cut(from, property.offset, endOf(property))
  const cutComma = (from: string): string => (comma === undefined ? from : splice(from, comma, comma + 1))
  // Whichever comes later in the text is cut first, so that the other's offset stays valid.
  const edited = (comma ?? 0) > property.offset ? cutProperty(cutComma(text)) : cutComma(cutProperty(text))
  // Repeats, since an earlier property of the same name would now take effect.
  return remove(edited, path)
}

export const json: Format = {
  read(text) {
    const root = parse(text)
    return root ? (getNodeValue(root) as JsonObject) : {}
  },
  set,
  remove,
}
