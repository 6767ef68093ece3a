import { useVirtualizer } from '@tanstack/react-virtual'
import { type ReactNode, useRef } from 'react'
import { useTranslation } from 'react-i18next'
import { useRuns } from '#renderer/core/queries.ts'
import { isOptional } from '#renderer/verification/probes.ts'
import type { ModelView } from '#shared/models.ts'
import { MATRIX_COLUMNS, ModelRow, ROW_HEIGHT } from './model-row.tsx'
import type { ModelProps } from './use-commands.ts'

/** Draws only the rows in view, between two spacers. */
export function ModelsTable({ models, act }: { models: ModelView[] } & Pick<ModelProps, 'act'>): ReactNode {
  const { t } = useTranslation()
  const runs = useRuns()
  const scroller = useRef<HTMLDivElement>(null)
  // oxlint-disable-next-line react/incompatible-library -- its results are read here and never memoised
  const virtualizer = useVirtualizer({
    count: models.length,
    getScrollElement: () => scroller.current,
    estimateSize: () => ROW_HEIGHT,
    overscan: 8,
  })
  const rows = virtualizer.getVirtualItems()
  return (
    <div ref={scroller} className="@container min-h-0 flex-1 scroll-pt-9 overflow-auto [overflow-anchor:none]">
      <table
        aria-label={t('models.title')}
        aria-rowcount={models.length + 1}
        className="w-full min-w-200 table-fixed border-separate border-spacing-0"
      >
        <thead className="sticky top-0 z-10 bg-surface text-left text-xs text-muted">
          <tr aria-rowindex={1} className="h-9 *:border-b *:font-medium">
            <th className="pl-5">{t('models.column.name')}</th>
            <th className="w-43 wide:w-48">{t('models.column.endpoint')}</th>
            <th className="w-29 wide:w-32">{t('models.column.status')}</th>
            {MATRIX_COLUMNS.map((id) => (
              <th
                key={id}
                title={isOptional(id) ? t('verification.optional.harmless') : undefined}
                className="w-14 @4xl:w-16 @5xl:w-20 @6xl:w-27"
              >
                {t(`verification.probe.${id}.name`)}
              </th>
            ))}
            <th className="w-18">
              <span className="sr-only">{t('models.column.actions')}</span>
            </th>
          </tr>
        </thead>
        <tbody>
          <tr aria-hidden style={{ height: rows[0]?.start }} />
          {rows.map(({ index }) => {
            const model = models[index]
            return (
              model && <ModelRow key={model.id} rowIndex={index + 2} model={model} run={runs.get(model.id)} act={act} />
            )
          })}
          <tr aria-hidden style={{ height: virtualizer.getTotalSize() - (rows.at(-1)?.end ?? 0) }} />
        </tbody>
      </table>
    </div>
  )
}
