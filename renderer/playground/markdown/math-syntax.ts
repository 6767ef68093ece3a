// Mathematics as models write it: between `$`, `$$`, `\(` or `\[`. It is read by the parser itself, so that code keeps
// its dollars and a formula keeps its backslashes, stars and underscores.
import type { Literal } from 'mdast'
import type { Extension as TreeExtension } from 'mdast-util-from-markdown'
import type { Code, Construct, Extension, State } from 'micromark-util-types'

export interface Formula extends Literal {
  type: 'formula'
  /** With its delimiters. */
  value: string
}

declare module 'mdast' {
  interface RootContentMap {
    formula: Formula
  }
  interface PhrasingContentMap {
    formula: Formula
  }
}

declare module 'micromark-util-types' {
  interface TokenTypeMap {
    formula: 'formula'
    formulaLine: 'formulaLine'
  }
}

const CLOSERS: Record<string, string> = { $$: '$$', $: '$', '\\(': '\\)', '\\[': '\\]' }
const OPENER = /^(?:\$\$?|\\[([])/
/** A line that opens a displayed formula, and has nothing else or some TeX. */
const OPENS_BLOCK = /^(?:\$\$|\\\[)(?:\s*$|.*[\\^_=])/
/** Bounds the search for a closer within a paragraph. */
const LONGEST_INLINE = 1000

const isLineEnd = (code: Code): boolean => code !== null && code < -2
/** The parser gives tabs and line ends negative codes. */
const characterOf = (code: Code): string => (code === null ? '' : code < 0 ? ' ' : String.fromCharCode(code))

interface FormulaParts {
  opener: string
  tex: string
  /** The rest of the closer's line. Undefined until there is a closer. */
  after?: string
}

export function partsOf(formula: string): FormulaParts {
  const opener = OPENER.exec(formula)?.[0] ?? ''
  const closer = CLOSERS[opener] ?? ''
  const rest = formula.slice(opener.length)
  for (let at = 0; at < rest.length; at += rest[at] === '\\' ? 2 : 1) {
    if (rest.startsWith(closer, at)) return { opener, tex: rest.slice(0, at), after: rest.slice(at + closer.length) }
  }
  return { opener, tex: rest }
}

/** Tells a formula from prices, shell variables and escaped brackets. */
function isFormula({ opener, tex }: FormulaParts, before: string, after: string): boolean {
  if (!tex.trim() || tex.includes('`')) return false
  if (opener === '\\[') return /^\s|[\\^_=+<>]/.test(tex)
  if (opener === '\\(') return true
  if (/[\dA-Za-z$]/.test(before + after)) return false
  const hasTex = /[\\^_]/.test(tex)
  if (opener === '$$') return hasTex || tex.includes('=') || !/\p{L}{3}/u.test(tex)
  if (/^\s|\s$/.test(tex)) return hasTex && /^\s.*\s$/.test(tex)
  return hasTex || !/^\d.*(?:[a-z]{3}|\p{Script=Han}|[-*/(,]$)/u.test(tex)
}

const inline: Construct = {
  name: 'inlineFormula',
  tokenize(effects, ok, nok) {
    const before = characterOf(this.previous)
    let source = ''
    let isInLine = false
    const endLine = (): void => {
      if (isInLine) effects.exit('formulaLine')
      isInLine = false
    }
    const inside: State = (code) => {
      const parts = /[$)\]]/.test(source.slice(-1)) ? partsOf(source) : undefined
      if (parts?.after !== undefined) {
        if (!isFormula(parts, before, characterOf(code))) return nok(code)
        endLine()
        effects.exit('formula')
        return ok(code)
      }
      const isEscape = source.length === 2 && !OPENER.test(source)
      if (code === null || isEscape || source.length > LONGEST_INLINE) return nok(code)
      source += characterOf(code)
      if (isLineEnd(code)) {
        if (OPENER.exec(source)?.[0] === '$') return nok(code)
        endLine()
        effects.enter('lineEnding')
        effects.consume(code)
        effects.exit('lineEnding')
        return inside
      }
      if (!isInLine) effects.enter('formulaLine')
      isInLine = true
      effects.consume(code)
      return inside
    }
    effects.enter('formula')
    return inside
  },
}

/** A line end, unless the next line has left the list item or quote. */
const nextLine: Construct = {
  partial: true,
  tokenize(effects, ok, nok) {
    return (code) => {
      if (code === null) return nok(code)
      effects.enter('lineEnding')
      effects.consume(code)
      effects.exit('lineEnding')
      return (first) => (this.parser.lazy[this.now().line] ? nok(first) : ok(first))
    }
  },
}

/** A formula of several lines is a block, or its `=` and `-` would make headings and lists. */
const block: Construct = {
  name: 'blockFormula',
  concrete: true,
  tokenize(effects, ok, nok) {
    let opener = ''
    const end: State = (code) => {
      effects.exit('formula')
      return ok(code)
    }
    const lineStart: State = (code) => {
      if (code === null || isLineEnd(code)) return effects.attempt(nextLine, lineStart, end)(code)
      effects.enter('formulaLine')
      return inLine(code)
    }
    const inLine: State = (code) => {
      if (code !== null && !isLineEnd(code)) {
        effects.consume(code)
        return inLine
      }
      const line = this.sliceSerialize(effects.exit('formulaLine'))
      const parts = partsOf(opener + line)
      if (opener) return parts.after === undefined ? lineStart(code) : end(code)
      if (parts.after !== undefined || !OPENS_BLOCK.test(line)) return nok(code)
      opener = parts.opener
      return this.interrupt ? ok(code) : lineStart(code)
    }
    effects.enter('formula')
    return lineStart
  },
}

const [DOLLAR, BACKSLASH] = [36, 92]

export const mathSyntax: Extension = {
  flow: { [DOLLAR]: block, [BACKSLASH]: block },
  text: { [DOLLAR]: inline, [BACKSLASH]: inline },
}

export const mathNodes: TreeExtension = {
  enter: {
    formula(token) {
      this.enter({ type: 'formula', value: '' }, token)
    },
  },
  exit: {
    formulaLine(token) {
      const formula = this.stack.at(-1) as Formula
      formula.value += (formula.value && '\n') + this.sliceSerialize(token)
    },
    formula(token) {
      this.exit(token)
    },
  },
}
