import { useVirtualizer } from '@tanstack/react-virtual'
import { ArrowDown, ArrowUp } from 'lucide-react'
import { type ReactNode, useCallback, useLayoutEffect, useMemo, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel, useRuns } from '#renderer/core/queries.ts'
import { useRecentHealth } from '#renderer/health/sparkline.tsx'
import { usePendingTasks } from '#renderer/jobs/use-jobs.ts'
import { cx } from '#renderer/ui/cx.ts'
import { isOptional } from '#renderer/verification/probes.ts'
import type { ModelView } from '#shared/models.ts'
import { GROUP_HEIGHT, GroupRow } from './group-row.tsx'
import { ModelRow, ROW_HEIGHT } from './model-row.tsx'
import { MATRIX_COLUMNS } from './probe-cells.tsx'
import { SelectCell, type Selection } from './selection.tsx'
import type { Collapsing } from './use-collapsing.ts'
import type { ModelProps } from './use-commands.ts'
import { type Filter, type Group, nextSort, type Sort } from './view.ts'

interface Sorting {
  sort?: Sort
  onSort: (sort?: Sort) => void
}

interface ModelsTableProps extends Sorting, Pick<ModelProps, 'act'> {
  models: ModelView[]
  /** The same models under their providers, unless the table is flat. */
  groups?: Group[]
  collapsing: Collapsing
  /** A new filter, like a new order, is shown from its top. */
  filter: Filter
  selection: Selection
  isSelectable: boolean
}

const isGroup = (row?: Group | ModelView): row is Group => row !== undefined && 'models' in row

/** Draws only the rows in view, between two spacers. */
export function ModelsTable(props: ModelsTableProps): ReactNode {
  const { models, groups, collapsing, filter, act, selection, isSelectable, ...sorting } = props
  const { t } = useTranslation()
  const runs = useRuns()
  const tasks = usePendingTasks()
  const labelOf = useProtocolLabel()
  const health = useRecentHealth()
  const scroller = useRef<HTMLDivElement>(null)
  const rows = useMemo(
    () =>
      groups?.flatMap((group) => (collapsing.ids.has(group.provider_id) ? group : [group, ...group.models])) ?? models,
    [groups, models, collapsing.ids],
  )
  const isFlat = !groups
  // oxlint-disable-next-line react/incompatible-library -- its results are read here and never memoised
  const virtualizer = useVirtualizer({
    count: rows.length,
    getScrollElement: () => scroller.current,
    estimateSize: (index) => (isGroup(rows[index]) ? GROUP_HEIGHT : ROW_HEIGHT),
    // The virtualizer reads the heights again only when the count or this function changes.
    getItemKey: useCallback((index: number) => (isGroup(rows[index]) ? -1 - index : index), [rows]),
    overscan: 2,
  })
  useLayoutEffect(() => {
    // Scrolling forces a layout, even when there is nowhere to go.
    if (virtualizer.scrollOffset) virtualizer.scrollToOffset(0)
  }, [virtualizer, filter, sorting.sort, isFlat])
  // A row's key is its model's or group's place when the view was chosen. So a new view refills the rows that are there, which is
  // faster than building them, and within a view a row's focus and open menu stay with their model.
  // oxlint-disable-next-line react/exhaustive-deps -- a change of the models must not renumber them
  const places = useMemo(() => placesOf(models, groups), [filter, sorting.sort, isFlat])
  const inView = virtualizer.getVirtualItems()
  return (
    <div ref={scroller} className="@container min-h-0 flex-1 scroll-pt-13 overflow-auto [overflow-anchor:none]">
      <table
        aria-label={t('models.title')}
        aria-rowcount={rows.length + 1}
        className="w-full min-w-200 table-fixed border-separate border-spacing-0"
      >
        <thead className="sticky top-0 z-10 bg-surface text-left text-xs text-muted">
          <tr aria-rowindex={1} className="h-9 *:border-b *:font-medium">
            {isSelectable ? (
              <th className="w-11">
                <SelectCell selection={selection} label={t('models.bulk.selectAll', { n: models.length })} />
              </th>
            ) : (
              <td className="w-5" />
            )}
            <SortHeader column="name" label={t('models.column.name')} {...sorting} />
            <SortHeader
              column="endpoint"
              label={t('models.column.endpoint')}
              width="w-0 @max-4xl:invisible @max-4xl:*:hidden @4xl:w-36 @5xl:w-43 @6xl:w-48"
              {...sorting}
            />
            <FactsHeader {...sorting} />
            <SortHeader column="status" label={t('models.column.status')} width="w-28 @4xl:w-30" {...sorting} />
            {MATRIX_COLUMNS.map((id) => (
              <SortHeader
                key={id}
                column={id}
                label={t(`verification.probe.${id}.name`)}
                tip={isOptional(id) ? t('verification.optional.harmless') : t('models.column.byLatency')}
                width={isOptional(id) ? 'w-11 @5xl:w-13 @min-[90rem]:w-27' : 'w-13 @5xl:w-17 @7xl:w-27'}
                {...sorting}
              />
            ))}
            <th className="w-18">
              <span className="sr-only">{t('models.column.actions')}</span>
            </th>
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: inView[0]?.start }} />
          {inView.map(({ index }) => {
            const row = rows[index]
            if (isGroup(row)) {
              const id = `group ${row.provider_id}`
              return (
                <GroupRow
                  key={places.get(id) ?? id}
                  rowIndex={index + 2}
                  group={row}
                  collapsed={collapsing.ids.has(row.provider_id)}
                  onToggle={() => collapsing.toggle(row.provider_id)}
                  selection={selection}
                />
              )
            }
            return (
              row && (
                <ModelRow
                  key={places.get(row.id) ?? row.id}
                  rowIndex={index + 2}
                  model={row}
                  protocol={labelOf(row.api_protocol)}
                  run={runs.get(row.id)}
                  task={tasks?.get(row.id)}
                  hours={health?.[row.id]}
                  act={act}
                  selection={isSelectable ? selection : undefined}
                />
              )
            )
          })}
          <tr aria-hidden style={{ height: virtualizer.getTotalSize() - (inView.at(-1)?.end ?? 0) }} />
        </tbody>
      </table>
    </div>
  )
}

/** Groups get negative places, so that none collides with a model's. */
function placesOf(models: ModelView[], groups: Group[] = []): Map<string, number> {
  const places = new Map<string, number>()
  for (const [place, { id }] of models.entries()) places.set(id, place)
  for (const [place, { provider_id }] of groups.entries()) places.set(`group ${provider_id}`, -1 - place)
  return places
}

interface SortHeaderProps extends Sorting {
  column: Sort['column']
  label: string
  tip?: string
  width?: string
}

function SortHeader({ width, ...props }: SortHeaderProps): ReactNode {
  const { sort, column } = props
  return (
    <th aria-sort={sort?.column === column ? sort.direction : undefined} className={width}>
      <SortButton {...props} className="h-7 items-center" />
    </th>
  )
}

/** One column holds two figures, and sorts by either. */
function FactsHeader(sorting: Sorting): ReactNode {
  const { t } = useTranslation()
  const { column, direction } = sorting.sort ?? {}
  return (
    <th
      aria-sort={column === 'price' || column === 'window' ? direction : undefined}
      className="w-28 @4xl:w-22 @5xl:w-28"
    >
      <SortButton
        column="price"
        label={t('facts.name.price')}
        tip={t('facts.column.priceTip')}
        className="h-6 items-end"
        {...sorting}
      />
      <SortButton
        column="window"
        label={t('facts.column.window')}
        tip={t('facts.name.context_window')}
        className="h-6 items-start"
        {...sorting}
      />
    </th>
  )
}

function SortButton({
  column,
  label,
  tip,
  className,
  sort,
  onSort,
}: SortHeaderProps & { className: string }): ReactNode {
  const direction = sort?.column === column ? sort.direction : undefined
  const Arrow = direction === 'descending' ? ArrowDown : ArrowUp
  return (
    <button
      type="button"
      title={tip}
      onClick={() => onSort(nextSort(sort, column))}
      className={cx('group grid rounded whitespace-nowrap hover:text-ink', direction && 'text-ink', className)}
    >
      <span className="flex items-center gap-0.5">
        {label}
        <Arrow size={12} className={direction ? undefined : 'invisible group-hover:visible'} />
      </span>
    </button>
  )
}
