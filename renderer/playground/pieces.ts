// Cuts Markdown into pieces that parse alone. A cut depends only on what precedes it, so a growing reply changes only
// its end, and no piece is large enough to hold up a frame.

export type Piece =
  | { type: 'prose'; source: string }
  | { type: 'code'; source: string; language: string; indented: boolean }

/** Past this length a piece ends with its block. */
const USUAL_LENGTH = 800
/** Past this length it ends with its line, and a line this long is itself cut. */
export const MAX_LENGTH = 2000

const FENCE = /^( *)(`{3,}(?=[^`]*$)|~{3,})\s*(\S*)/
const TABLE_RULE = /^(?=.*\|)(?=.*-)[-|: ]+$/
const BREAKS = ['\n', '. ', '。', ' ']

/** Runs of at most `MAX_LENGTH` that join to the text, ending at a line, a sentence or a word where they can. */
export function runsOf(text: string): string[] {
  const runs: string[] = []
  let start = 0
  while (text.length - start > MAX_LENGTH) {
    const room = text.slice(start, start + MAX_LENGTH)
    const mark = BREAKS.find((candidate) => room.includes(candidate))
    const splitsPair = /[\uD800-\uDBFF]/.test(room.slice(-1))
    const length = mark ? room.lastIndexOf(mark) + mark.length : MAX_LENGTH - Number(splitsPair)
    runs.push(room.slice(0, length))
    start += length
  }
  return [...runs, text.slice(start)]
}

const indentOf = (line: string): number => line.search(/[^ ]|$/)
const outdent = (line: string, indent: number): string => line.slice(Math.min(indent, indentOf(line)))

function closes(line: string, fence: string, indent: number): boolean {
  const mark = line.trim()
  return mark.startsWith(fence) && /^(`+|~+)$/.test(mark) && indentOf(line) < indent + 4
}

export function piecesOf(markdown: string): Piece[] {
  const pieces: Piece[] = []
  const lines = markdown.split(/\r?\n/).values()
  let source = ''
  let previous = ''
  /** Repeated where a table is cut. */
  let tableHead = ''
  /** Of a list item that a code block has interrupted. The rest of the item would otherwise parse as code. */
  let indent = 0

  function cut(): void {
    if (source.trim()) pieces.push({ type: 'prose', source })
    source = tableHead
  }

  for (const line of lines) {
    const [, spaces = '', fence, language = ''] = FENCE.exec(line) ?? []
    if (fence || !line.trim()) tableHead = ''
    if (fence) {
      cut()
      indent = spaces.length
      const code: string[] = []
      for (const inner of lines) {
        if (closes(inner, fence, indent)) break
        code.push(outdent(inner, indent))
      }
      pieces.push({ type: 'code', source: code.join('\n'), language, indented: indent > 0 })
      continue
    }
    if (line.trim() && indentOf(line) < indent) indent = 0
    const beginsBlock = !previous.trim() && /^\S/.test(line)
    if (source.length > (beginsBlock ? USUAL_LENGTH : MAX_LENGTH)) cut()
    for (const [index, run] of runsOf(outdent(line, indent)).entries()) {
      if (index > 0) cut()
      source += run
    }
    source += '\n'
    if (previous.length + line.length < USUAL_LENGTH && TABLE_RULE.test(line)) tableHead ||= `${previous}\n${line}\n`
    previous = line
  }
  if (source.trim() !== tableHead.trim()) cut()
  return pieces
}
