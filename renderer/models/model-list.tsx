import { SearchX } from 'lucide-react'
import { type ReactNode, useMemo, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { EmptyState } from '#renderer/ui/page.tsx'
import type { ModelView } from '#shared/models.ts'
import { FilterBar } from './filter-bar.tsx'
import { ModelsTable } from './models-table.tsx'
import { SelectionBar } from './selection-bar.tsx'
import { useSelection } from './selection.tsx'
import type { Bulk } from './use-bulk.ts'
import { useCollapsing } from './use-collapsing.ts'
import type { ModelProps } from './use-commands.ts'
import { byProvider, filtered, grouped, NO_FILTER, type Sort, sorted } from './view.ts'

/** A list this short is read at a glance, so it has no filters and no groups. */
const SHORT_LIST = 2

interface ModelListProps extends Pick<ModelProps, 'act'> {
  models: ModelView[]
  bulk: Bulk
}

export function ModelList({ models, act, bulk }: ModelListProps): ReactNode {
  const { t } = useTranslation()
  const [filter, setFilter] = useState(NO_FILTER)
  const [sort, setSort] = useState<Sort>()
  const [wantsGroups, setWantsGroups] = useState(true)
  const isShort = models.length <= SHORT_LIST && filter === NO_FILTER
  const isGrouped = wantsGroups && !isShort
  const ordered = useMemo(
    () => (isGrouped && !sort ? byProvider(models) : sorted(models, sort)),
    [models, sort, isGrouped],
  )
  const { shown, groups } = useMemo(() => {
    const matching = filtered(ordered, filter)
    const found = isGrouped ? grouped(matching, ordered) : undefined
    return { shown: found?.flatMap((group) => group.models) ?? matching, groups: found }
  }, [ordered, filter, isGrouped])
  const collapsing = useCollapsing(filter)
  const selection = useSelection(shown.map(({ id }) => id))
  // No action reaches a model that the filter hides.
  const chosen = shown.filter(({ id }) => selection.ids.has(id))
  return (
    <>
      {!isShort && (
        <FilterBar
          filter={filter}
          matching={shown.length < models.length ? shown.length : undefined}
          onChange={setFilter}
          isGrouped={isGrouped}
          onGroup={setWantsGroups}
        />
      )}
      {/* Drawn under the table, but reached by Tab before its rows. */}
      {chosen.length > 0 && <SelectionBar chosen={chosen} bulk={bulk} onClear={selection.clear} />}
      {shown.length > 0 ? (
        <ModelsTable
          models={shown}
          groups={groups}
          collapsing={collapsing}
          filter={filter}
          act={act}
          selection={selection}
          isSelectable={models.length > 1}
          sort={sort}
          onSort={setSort}
        />
      ) : (
        <EmptyState icon={SearchX} title={t('models.noMatch.title')} text={t('models.noMatch.text')}>
          <Button onClick={() => setFilter(NO_FILTER)}>{t('models.noMatch.clear')}</Button>
        </EmptyState>
      )}
    </>
  )
}
