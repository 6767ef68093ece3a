import { ListFilter, X } from 'lucide-react'
import { Popover } from 'radix-ui'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { modelLabel } from '#renderer/core/model-label.ts'
import { useModels, useProtocols } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { Select } from '#renderer/ui/controls.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { type ActivityFilter, type Choices, type Dimension, OUTCOMES, PURPOSES } from '#shared/activity.ts'
import { ERROR_CODES } from '#shared/error-codes.ts'
import { type OnFilter, PERIODS } from './address.ts'
import { useFigures } from './use-figures.ts'

/** The option for a filter of null. No name has a line break. */
const NONE = '\n'

const MORE = ['provider', 'route', 'token', 'purpose', 'api_protocol', 'error_code'] as const

interface Option {
  id: string
  label: string
}

interface FilterBarProps {
  filter: ActivityFilter
  choices?: Choices
  onFilter: OnFilter
  /** Given while there is something to clear. */
  onClear?: () => void
  /** Actions, for the end of the bar. */
  children: ReactNode
}

function useOptions(choices?: Choices): Record<Dimension, Option[]> {
  const { t } = useTranslation()
  // The log also names models that have since been deleted.
  const labels = new Map(useModels().map((model) => [model.name, modelLabel(model)]))
  const named = (names: string[] = []): Option[] => names.map((id) => ({ id, label: id }))
  const orNone = (names: string[] | undefined, label: string): Option[] =>
    names?.length ? [...named(names), { id: NONE, label }] : []
  return {
    outcome: OUTCOMES.map((id) => ({ id, label: t(`activity.series.${id}`) })),
    model: named(choices?.models).map(({ id }) => ({ id, label: labels.get(id) ?? id })),
    provider: named(choices?.providers),
    route: orNone(choices?.routes, t('activity.none.route')),
    token: orNone(choices?.tokens, t('activity.none.token')),
    purpose: PURPOSES.map((id) => ({ id, label: t(`activity.purposes.${id}`) })),
    api_protocol: useProtocols(),
    error_code: named(Object.keys(ERROR_CODES).toSorted()),
  }
}

/** The usual filters are always there. The others wait behind a button, and show as chips while they apply. */
export function FilterBar({ filter, choices, onFilter, onClear, children }: FilterBarProps): ReactNode {
  const { t } = useTranslation()
  const { instant } = useFigures()
  const options = useOptions(choices)
  const valueOf = (field: Dimension): string => (filter[field] === null ? NONE : (filter[field] ?? ''))
  const optionOf = (field: Dimension): Option | undefined => options[field].find(({ id }) => id === valueOf(field))
  const labelOf = (field: Dimension): string =>
    optionOf(field)?.label ?? filter[field] ?? t(field === 'route' ? 'activity.none.route' : 'activity.none.token')
  const isSet = (field: Dimension): boolean => filter[field] !== undefined
  const isOffered = (field: Dimension): boolean => isSet(field) || options[field].length > 1
  const select = (field: Dimension, className?: string): ReactNode => (
    <Select
      key={field}
      aria-label={t(`activity.field.${field}`)}
      value={valueOf(field)}
      onChange={({ target }) => onFilter({ [field]: target.value === NONE ? null : target.value || undefined })}
      className={cx(className, isSet(field) && '*:border-accent *:text-accent')}
    >
      <option value="">{t(`activity.all.${field}`)}</option>
      {/* The chosen name stays on offer after a rename, or the list would say "All" over filtered figures. */}
      {isSet(field) && !optionOf(field) && <option value={valueOf(field)}>{labelOf(field)}</option>}
      {options[field].map(({ id, label }) => (
        <option key={id} value={id}>
          {label}
        </option>
      ))}
    </Select>
  )
  const span = [filter.from, filter.to]
  const chips = MORE.filter(isSet).map((field) => ({
    text: t('activity.filters.chip', { field: t(`activity.field.${field}`), value: labelOf(field) }),
    remove: (): void => onFilter({ [field]: undefined }),
  }))
  if (filter.unanswered)
    chips.unshift({ text: t('activity.filters.unanswered'), remove: () => onFilter({ unanswered: undefined }) })
  if (span.some((at) => at !== undefined)) {
    const text = span.map((at) => (at === undefined ? '…' : instant(at))).join(' – ')
    chips.unshift({ text, remove: () => onFilter({ from: undefined, to: undefined }) })
  }
  return (
    <div role="search" className="space-y-2 border-b px-3 py-2">
      <div className="flex items-center gap-2">
        <Select
          aria-label={t('activity.period')}
          value={filter.period_ms}
          onChange={({ target }) =>
            onFilter({ period_ms: Number(target.value) || undefined, from: undefined, to: undefined })
          }
          className="w-34 min-w-0"
        >
          {(Object.keys(PERIODS) as (keyof typeof PERIODS)[]).map((id) => (
            <option key={id} value={PERIODS[id]}>
              {t(`activity.periods.${id}`)}
            </option>
          ))}
        </Select>
        {select('outcome', 'w-34 min-w-0')}
        {isOffered('model') && select('model', 'w-44 min-w-0')}
        <Popover.Root>
          <Popover.Trigger asChild>
            <Button variant="ghost" icon={ListFilter}>
              {t('activity.filters.more')}
            </Button>
          </Popover.Trigger>
          <Popover.Content
            aria-label={t('activity.filters.more')}
            align="start"
            sideOffset={4}
            className="z-20 w-72 space-y-2 rounded-lg border border-edge bg-surface p-2 shadow-lg outline-none"
          >
            {MORE.filter(isOffered).map((field) => select(field))}
          </Popover.Content>
        </Popover.Root>
        {onClear && (
          <Button variant="ghost" icon={X} onClick={onClear}>
            {t('activity.filters.clear')}
          </Button>
        )}
        <div className="ml-auto flex items-center gap-2">{children}</div>
      </div>
      {chips.length > 0 && (
        <div className="flex flex-wrap gap-2">
          {chips.map(({ text, remove }) => (
            <button
              key={text}
              type="button"
              aria-label={t('activity.filters.remove', { filter: text })}
              onClick={remove}
              className="flex h-6 max-w-full items-center gap-1 rounded-md border border-accent px-2 text-xs text-accent hover:bg-hover"
            >
              <span className="truncate">{text}</span>
              <X size={12} />
            </button>
          ))}
        </div>
      )}
    </div>
  )
}
