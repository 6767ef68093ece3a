// Finds where Markdown can be cut, so that no piece is large enough to hold up a frame. The parser itself says where
// blocks begin. A cut depends only on the text near it, so a growing reply changes only its last piece.
import type { Code, Nodes, Paragraph, Root } from 'mdast'
import { MAX_LENGTH, runsOf } from '../runs.ts'
import { parse } from './parse.ts'

/** How much is read in search of a cut. More is read only while there is none. */
const FIRST_WINDOW = 1500
/** A paragraph is cut well before this, so that emphasis and links that are open at the cut are seen whole. */
const PARAGRAPH_WINDOW = 3000
/** A list item or a quote that is longer is cut wherever it has got to. */
export const LAST_WINDOW = 12_000

const FENCE = /^\n*( {0,3})(`{3,}(?=[^`\n]*\n)|~{3,})[ \t]*(\S*).*\n/
/** Best first. What follows is a letter, which begins no other kind of block. */
const PARAGRAPH_BREAKS = [/\n(?=\p{L})/gu, /(?:[.!?] |[。！？])(?=\p{L})/gu, /[ ，](?=\p{L})/gu]

export interface Cut {
  at: number
  /** The block goes on after the cut. This is what the next piece must begin with, such as a table's head. */
  reopen?: string
  /** The piece is this block of code, which is too long to parse each time it grows. */
  code?: Code
}

const startOf = (node: Nodes): number => node.position?.start.offset ?? 0
const endOf = (node: Nodes): number => node.position?.end.offset ?? 0
const lineStartOf = (node: Nodes): number => startOf(node) - (node.position?.start.column ?? 1) + 1

/** Where the first piece ends, unless all of the text is one. */
export function firstCut(text: string): Cut | undefined {
  const code = longCode(text)
  if (code) return code
  for (let size = FIRST_WINDOW; size < text.length; size *= 2) {
    // Half a line may look like another kind of block than the whole, unless it is long.
    const wholeLines = text.lastIndexOf('\n', size - 1) + 1
    const window = text.slice(0, wholeLines > size / 2 ? wholeLines : size)
    const tree = parse(window)
    const cut = betweenBlocks(tree) ?? withinBlock(tree, window, size)
    if (cut) return cut
    if (size >= LAST_WINDOW) return anywhere(tree, window)
  }
  return undefined
}

function longCode(text: string): Cut | undefined {
  const [opening, indent = '', fence = '', lang] = FENCE.exec(text) ?? []
  if (!opening) return undefined
  const rest = text.slice(opening.length)
  const closing = new RegExp(`(?:^|\\n) {0,3}${fence}+[ \\t]*(?:\\n|$)`).exec(rest)
  const code = closing ? rest.slice(0, closing.index) : rest.replace(/\n$/, '')
  if (opening.length + code.length < FIRST_WINDOW / 2) return undefined
  const value = indent ? code.replaceAll(new RegExp(`^ {1,${indent.length}}`, 'gm'), '') : code
  const at = closing ? opening.length + closing.index + closing[0].length : text.length
  return { at, code: { type: 'code', lang: lang || null, value } }
}

function betweenBlocks({ children }: Root): Cut | undefined {
  // After a blank line, a block parses the same without the one before it.
  const afterBlank = children.findLast(
    ({ position }, index) => (position?.start.line ?? 0) > (children[index - 1]?.position?.end.line ?? Infinity) + 1,
  )
  const next = afterBlank ?? children.slice(1).at(-1)
  return next && { at: lineStartOf(next) }
}

function withinBlock({ children: [block] }: Root, window: string, size: number): Cut | undefined {
  if (!block) return { at: window.length }
  if (block.type === 'paragraph') return size < PARAGRAPH_WINDOW ? undefined : withinParagraph(block, window)
  if (block.type === 'list') {
    const item = block.children.slice(1).at(-1)
    return item && { at: lineStartOf(item), reopen: '' }
  }
  if (block.type !== 'table') return undefined
  const [, first, ...others] = block.children
  const last = others.at(-1)
  return first && last && { at: lineStartOf(last), reopen: window.slice(startOf(block), lineStartOf(first)) }
}

function withinParagraph({ children }: Paragraph, window: string): Cut {
  const plain = children.filter(({ type }) => type === 'text')
  for (const pattern of PARAGRAPH_BREAKS) {
    const at = Array.from(
      window.slice(0, MAX_LENGTH).matchAll(pattern),
      (found) => found.index + found[0].length,
    ).findLast((place) => plain.some((text) => startOf(text) < place && place < endOf(text)))
    if (at) return { at, reopen: '' }
  }
  return { at: runsOf(window)[0]?.length ?? window.length, reopen: '' }
}

/** The next piece opens the same list items, quotes and fence again. */
function anywhere(tree: Root, window: string): Cut {
  let reopen = ''
  for (let node: Nodes | undefined = tree; node; node = 'children' in node ? node.children.at(-1) : undefined) {
    const source = window.slice(startOf(node))
    if (node.type === 'blockquote') reopen += '> '
    if (node.type === 'listItem') reopen += /^\S+ {0,4}/.exec(source)?.[0] ?? ''
    if (node.type === 'code') reopen += /^[`~]{3}.{0,80}/.exec(source)?.[0] ?? ''
  }
  const splitsPair = /[\uD800-\uDBFF]/.test(window.slice(-1))
  return { at: window.length - Number(splitsPair), reopen: `${reopen}\n` }
}
