import type { Definition, FootnoteDefinition, Nodes, Root } from 'mdast'
import { firstCut } from './cut.ts'
import { parse } from './parse.ts'

/** By label. A footnote's begins with `^`. */
type Definitions = Map<string, Definition | FootnoteDefinition>

const LABEL = /\[((?:\\.|[^[\]\\]){1,999})\]/gs

/** As the parser compares labels. */
const normalised = (label: string): string =>
  label.trim().replaceAll(/\s+/g, ' ').toLowerCase().toUpperCase().toLowerCase()

function definitionsIn(node: Nodes): (Definition | FootnoteDefinition)[] {
  const inner = 'children' in node ? node.children.flatMap(definitionsIn) : []
  return node.type === 'definition' || node.type === 'footnoteDefinition' ? [node, ...inner] : inner
}

const labelOf = ({ type, identifier }: Definition | FootnoteDefinition): string =>
  type === 'definition' ? identifier : `^${identifier}`

class Piece {
  readonly definitions: (Definition | FootnoteDefinition)[]
  /** The number of the next item, where it ends in a numbered list. */
  readonly nextNumber: number | undefined
  readonly #source: string
  readonly #firstNumber: number | undefined
  readonly #labels: string[]
  #tree: Root
  /** The definitions that `#tree` was made with. */
  #known = '[]'

  constructor(source: string, tree: Root, firstNumber: number | undefined) {
    this.#source = source
    this.#firstNumber = firstNumber
    this.#tree = this.#numbered(tree)
    this.#labels = [...new Set(Array.from(source.matchAll(LABEL), ([, label = '']) => normalised(label)))]
    this.definitions = definitionsIn(tree)
    const last = tree.children.at(-1)
    this.nextNumber = last?.type === 'list' && last.ordered ? (last.start ?? 1) + last.children.length : undefined
  }

  /** The same tree as last time, unless a definition that it refers to has changed. */
  treeWith(definitions: Definitions): Root {
    const used = this.#labels.flatMap((label) => definitions.get(label) ?? [])
    const known = JSON.stringify(used.map((one) => (one.type === 'definition' ? one : labelOf(one))))
    if (known === this.#known) return this.#tree
    // The parser takes brackets for a reference only if it has seen the label defined. The rule ends the last footnote.
    const stubs = `${used.map((one) => `[${labelOf(one)}]: #\n\n`).join('')}---\n\n`
    const blocks = parse(stubs + this.#source).children.filter(
      ({ position }) => (position?.start.offset ?? 0) >= stubs.length,
    )
    const { children } = this.#numbered({ type: 'root', children: blocks })
    this.#known = known
    this.#tree = { type: 'root', children: [...used.filter(({ type }) => type === 'definition'), ...children] }
    return this.#tree
  }

  #numbered(tree: Root): Root {
    const [first] = tree.children
    if (first?.type === 'list' && this.#firstNumber !== undefined) first.start = this.#firstNumber
    return tree
  }
}

/** Reads a growing Markdown text as small trees that together mean what the whole does. Only its end is read again. */
export class PieceReader {
  #text = ''
  #finished: Piece[] = []
  /** Where the unfinished piece begins, and what it takes over from the one before. */
  #next: { offset: number; reopen: string; number?: number } = { offset: 0, reopen: '' }

  read(markdown: string): Root[] {
    const text = markdown.replaceAll(/\r\n?/g, '\n')
    if (!text.startsWith(this.#text)) {
      this.#finished = []
      this.#next = { offset: 0, reopen: '' }
    }
    this.#text = text
    const last = this.#readOn()
    const pieces = [...this.#finished, last]
    // The first definition of a label counts.
    const all = pieces.flatMap((piece) => piece.definitions).toReversed()
    const definitions = new Map(all.map((definition) => [labelOf(definition), definition]))
    return pieces.map((piece) => piece.treeWith(definitions)).filter(({ children }) => children.length > 0)
  }

  /** Finishes what pieces it can, and returns the one that may still grow. */
  #readOn(): Piece {
    for (;;) {
      const { offset, reopen, number } = this.#next
      const rest = reopen + this.#text.slice(offset)
      const cut = firstCut(rest)
      const source = cut?.code ? '' : rest.slice(0, cut?.at)
      const piece = new Piece(source, cut?.code ? { type: 'root', children: [cut.code] } : parse(source), number)
      if (!cut || cut.at === rest.length) return piece
      this.#finished.push(piece)
      this.#next = {
        offset: offset + cut.at - reopen.length,
        reopen: cut.reopen ?? '',
        number: cut.reopen === '' ? piece.nextNumber : undefined,
      }
    }
  }
}
