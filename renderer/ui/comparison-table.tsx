import type { ReactNode } from 'react'
import { cx } from './cx.ts'

export interface ComparedColumn {
  id: string
  head: ReactNode
  /** Tints the column, as for one that is recommended. */
  isHighlighted?: boolean
}

interface ComparisonTableProps {
  label: string
  columns: ComparedColumn[]
  /** Each row has a cell for each column. */
  groups: { title: string; rows: { label: string; cells: ReactNode[] }[] }[]
}

/** Things side by side, a column for each, under heads that stay in sight. */
export function ComparisonTable({ label, columns, groups }: ComparisonTableProps): ReactNode {
  const tint = (index: number): string | false => (columns[index]?.isHighlighted ?? false) && 'bg-good/6'
  return (
    <table
      aria-label={label}
      style={{ minWidth: `${9 + columns.length * 11}rem` }}
      className="w-full table-fixed border-separate border-spacing-0 text-left"
    >
      <thead className="sticky top-0 z-10 bg-surface">
        <tr className="*:border-b *:border-edge">
          <td className="w-36" />
          {columns.map(({ id, head }, index) => (
            <th key={id} scope="col" className={cx('rounded-t-xl px-3 py-2.5 align-top font-normal', tint(index))}>
              {head}
            </th>
          ))}
        </tr>
      </thead>
      {groups.map(({ title, rows }) => (
        <tbody key={title}>
          <tr>
            <th
              scope="rowgroup"
              colSpan={columns.length + 1}
              className="border-b bg-canvas px-3 py-1 text-xs font-medium text-muted"
            >
              {title}
            </th>
          </tr>
          {rows.map((row) => (
            <tr key={row.label} className="*:border-b *:px-3 *:py-1.5 *:align-top">
              <th scope="row" className="font-medium">
                {row.label}
              </th>
              {columns.map(({ id }, index) => (
                <td key={id} className={cx(tint(index))}>
                  {row.cells[index]}
                </td>
              ))}
            </tr>
          ))}
        </tbody>
      ))}
    </table>
  )
}
