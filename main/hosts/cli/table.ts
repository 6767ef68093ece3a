import { eastAsianWidth } from 'get-east-asian-width'
import { plainLine } from './terminal-text.ts'

const GAP = 2
const ZERO_WIDTH = /[\p{Mn}\p{Me}\p{Cf}]/gu

/** Counts by code point, since loading a grapheme segmenter would slow the start of every command. */
function widthOf(text: string): number {
  const widths = Array.from(text.replaceAll(ZERO_WIDTH, ''), (letter) => eastAsianWidth(letter.codePointAt(0) ?? 0))
  return widths.reduce((sum, width) => sum + width, 0)
}

/** Aligns columns by the cells that text takes on a terminal, where a Chinese character takes two. */
export function table(rows: readonly (readonly string[])[]): string {
  const measured = rows.map((row) => row.map(plainLine).map((text) => ({ text, width: widthOf(text) })))
  const widths: number[] = []
  for (const row of measured) {
    for (const [column, { width }] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, width)
  }
  return measured
    .map((row) => row.map(({ text, width }, column) => text + ' '.repeat((widths[column] ?? 0) - width + GAP)))
    .map((cells) => cells.join('').trimEnd())
    .join('\n')
}
