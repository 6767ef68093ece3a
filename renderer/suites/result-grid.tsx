import { useVirtualizer } from '@tanstack/react-virtual'
import { memo, type ReactNode, useMemo, useRef, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { LOOKS } from '#renderer/inspection/verdict.tsx'
import { ReplyCost } from '#renderer/reply/reply-cost.tsx'
import { Chip } from '#renderer/ui/chip.tsx'
import { cx } from '#renderer/ui/cx.ts'
import type { RunGrid, Score } from '#shared/suites.ts'
import { type Cell, CellSheet } from './cell-sheet.tsx'
import { passRate, TallyBar, useTallyText, VERDICT_OF } from './outcome.tsx'

const ROW_HEIGHT = 36
/** Handed down from the table to its rows. */
const COLUMNS = 'grid-cols-[inherit]'
const FILTERS = ['all', 'failing', 'changed'] as const
const TINTS = { passed: '', failed: 'bg-bad/6 text-bad', error: 'bg-warn/6 text-warn' }

/** An error counts neither as a regression nor as a fix. */
function changeOf({ verdicts, before }: RunGrid, { row, column }: Cell): 'regressed' | 'fixed' | undefined {
  const [was, now] = [before[column]?.[row], verdicts[column]?.[row]]
  if (was === 'passed' && now === 'failed') return 'regressed'
  return was === 'failed' && now === 'passed' ? 'fixed' : undefined
}

function rowsByFilter(grid: RunGrid): Record<(typeof FILTERS)[number], number[]> {
  const all = [...grid.labels.keys()]
  return {
    all,
    failing: all.filter((row) => grid.verdicts.some((column) => column[row] === 'failed' || column[row] === 'error')),
    changed: all.filter((row) => grid.models.some((_, column) => changeOf(grid, { row, column }))),
  }
}

/** Cases by models. `children` stand beside the filters. */
export function ResultGrid({ grid, children }: { grid: RunGrid; children: ReactNode }): ReactNode {
  const { t, i18n } = useTranslation()
  const [filter, setFilter] = useState<(typeof FILTERS)[number]>('all')
  const [open, setOpen] = useState<Cell>()
  const rows = useMemo(() => rowsByFilter(grid), [grid])
  return (
    <>
      <div className="flex items-center gap-1.5">
        {FILTERS.map((each) => (
          <Chip key={each} aria-pressed={each === filter} onClick={() => setFilter(each)}>
            {t(`suites.filter.${each}`)}{' '}
            <span className="tabular-nums">{rows[each].length.toLocaleString(i18n.language)}</span>
          </Chip>
        ))}
        {children}
      </div>
      <Table key={filter} grid={grid} rows={rows[filter]} onOpen={setOpen} />
      {open && <CellSheet grid={grid} cell={open} onClose={() => setOpen(undefined)} />}
    </>
  )
}

interface RowsProps {
  grid: RunGrid
  onOpen: (cell: Cell) => void
}

/** Draws only the rows in sight, each on its own, since a table's layout would do them all again as one scrolls in. */
function Table({ grid, rows, onOpen }: RowsProps & { rows: number[] }): ReactNode {
  const { t } = useTranslation()
  const scroller = useRef<HTMLDivElement>(null)
  // oxlint-disable-next-line react/incompatible-library -- its results are read here and never memoised
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    // The head pushes the rows down by about this many.
    overscan: 4,
    useFlushSync: false,
  })
  const items = virtualizer.getVirtualItems()
  const count = grid.models.length
  return (
    <section
      ref={scroller}
      aria-label={t('suites.results.grid')}
      tabIndex={0}
      className="relative min-h-0 scroll-pt-32 scroll-pl-56 overflow-auto rounded-xl border bg-surface -outline-offset-2 will-change-scroll [overflow-anchor:none]"
    >
      <table
        aria-label={t('suites.results.grid')}
        aria-rowcount={rows.length + 1}
        style={{
          minWidth: `${14 + count * 11}rem`,
          gridTemplateColumns: `${count > 3 ? '14rem' : '33%'} repeat(${count}, minmax(0, 1fr))`,
        }}
        className="block text-left"
      >
        <Head scores={grid.models} />
        <tbody style={{ height: virtualizer.getTotalSize() }} className={cx('relative block', COLUMNS)}>
          {items.map(({ index }) => (
            <Row key={index} grid={grid} row={rows[index] ?? 0} position={index} onOpen={onOpen} />
          ))}
        </tbody>
      </table>
      {rows.length === 0 && <p className="sticky left-0 p-6 text-center text-muted">{t('suites.filter.none')}</p>}
    </section>
  )
}

const Head = memo(function Head({ scores }: { scores: Score[] }): ReactNode {
  const { t } = useTranslation()
  const { latency } = useFormat()
  const tallyText = useTallyText()
  return (
    <thead className={cx('sticky top-0 z-20 block', COLUMNS)}>
      <tr aria-rowindex={1} className={cx('grid *:border-b *:border-b-edge *:bg-canvas *:px-3 *:py-2.5', COLUMNS)}>
        <th scope="col" className="sticky left-0 content-end text-xs font-medium text-muted">
          {t('suites.results.case')}
        </th>
        {scores.map((score) => (
          <th key={score.model_id} scope="col" className="border-l font-normal tabular-nums">
            <p title={score.model_name} className="truncate font-semibold normal-nums">
              {score.model_name}
            </p>
            <div className="flex items-center gap-2">
              <TallyBar tally={score} className="flex-1" />
              <span title={t('suites.results.rate')} className="text-[18px]/6 font-semibold tracking-tight">
                {passRate(score)}
              </span>
            </div>
            <p className="text-xs">{tallyText(score)}</p>
            <p className="flex flex-wrap gap-x-2 text-xs text-muted">
              {score.latency_p50_ms !== null && (
                <span>{t('suites.results.median', { time: latency(score.latency_p50_ms) })}</span>
              )}
              <ReplyCost cost={score.cost} />
            </p>
          </th>
        ))}
      </tr>
    </thead>
  )
})

const Row = memo(function Row({
  grid,
  row,
  position,
  onOpen,
}: RowsProps & { row: number; position: number }): ReactNode {
  const { t } = useTranslation()
  const label = grid.labels[row]
  return (
    <tr
      aria-rowindex={position + 2}
      style={{ height: ROW_HEIGHT, top: position * ROW_HEIGHT }}
      className={cx('absolute inset-x-0 grid contain-layout contain-size *:border-b', COLUMNS)}
    >
      <th scope="row" title={label} className="sticky left-0 content-center truncate bg-surface px-3 font-normal">
        {label}
      </th>
      {grid.verdicts.map((outcomes, column) => {
        const outcome = outcomes[row]
        const change = changeOf(grid, { row, column })
        const { icon: Icon, text } = LOOKS[outcome ? VERDICT_OF[outcome] : 'unsupported']
        return (
          <td key={column} className="border-l p-0">
            <button
              type="button"
              onClick={() => onOpen({ row, column })}
              className={cx(
                'flex h-8.75 w-full items-center gap-1.5 px-3 whitespace-nowrap -outline-offset-2 hover:bg-hover',
                outcome ? TINTS[outcome] : 'text-muted',
              )}
            >
              <Icon size={14} className={text} />
              {t(`suites.outcome.${outcome ?? (grid.status === 'running' ? 'waiting' : 'not_run')}`)}
              {change && (
                <span className={cx('ml-auto rounded border border-current px-1 text-[11px]/4 font-medium', text)}>
                  {t(`suites.change.${change}`)}
                </span>
              )}
            </button>
          </td>
        )
      })}
    </tr>
  )
})
