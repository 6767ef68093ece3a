import stringWidth from 'string-width'
import { plainLine } from './terminal-text.ts'

const GAP = 2

/** Aligns columns by the cells that text takes on a terminal, where a Chinese character takes two. */
export function table(rows: readonly (readonly string[])[]): string {
  const measured = rows.map((row) => row.map(plainLine).map((text) => ({ text, width: stringWidth(text) })))
  const widths: number[] = []
  for (const row of measured) {
    for (const [column, { width }] of row.entries()) widths[column] = Math.max(widths[column] ?? 0, width)
  }
  return measured
    .map((row) => row.map(({ text, width }, column) => text + ' '.repeat((widths[column] ?? 0) - width + GAP)))
    .map((cells) => cells.join('').trimEnd())
    .join('\n')
}
