import { type Node, parse, parseTree, type ParseError } from 'jsonc-parser'
import { ModelbayError } from './errors.ts'
import { readNumber } from './json.ts'

/** JSON as a person saves it, perhaps with comments, trailing commas or a byte-order mark. A fault names its line. */
export function readJsonText(saved: string, field: string): unknown {
  const text = saved.replace(/^\uFEFF/, '')
  const faults: ParseError[] = []
  let value: unknown
  try {
    value = parse(text, faults, { allowTrailingComma: true })
  } catch (cause) {
    throw new ModelbayError('INPUT_INVALID', { field, reason: 'nested_too_deeply' }, { cause })
  }
  if (!faults[0]) return value
  const line = text.slice(0, faults[0].offset).split(/\r\n?|\n/).length
  throw new ModelbayError('INPUT_INVALID', { field, reason: 'json_syntax', params: { line } })
}

/** As `readJsonText`, for a document that is passed on: its long numbers keep their digits. */
export function readExactJsonText(saved: string, field: string): unknown {
  readJsonText(saved, field)
  const text = saved.replace(/^\uFEFF/, '')
  function valueOf({ type, children = [], offset, length, value }: Node): unknown {
    if (type === 'number') return readNumber(text.slice(offset, offset + length))
    if (type === 'object') return Object.fromEntries(children.map(valueOf) as [string, unknown][])
    return type === 'array' || type === 'property' ? children.map(valueOf) : value
  }
  const tree = parseTree(text, [], { allowTrailingComma: true })
  return tree && valueOf(tree)
}
