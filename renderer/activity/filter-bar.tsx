import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { modelLabel } from '#renderer/core/model-label.ts'
import { useModels, useProtocols } from '#renderer/core/queries.ts'
import { Select } from '#renderer/ui/controls.tsx'
import { type ActivityFilter, type Choices, PURPOSES } from '#shared/activity.ts'

const HOUR_MS = 3_600_000

export const PERIODS = {
  today: 'today',
  hour: HOUR_MS,
  day: 24 * HOUR_MS,
  week: 168 * HOUR_MS,
  month: 720 * HOUR_MS,
  quarter: 2160 * HOUR_MS,
  year: 8760 * HOUR_MS,
} as const

/** The option for a filter of null. No name has a line break. */
const NONE = '\n'

interface FilterBarProps {
  filter: ActivityFilter
  choices?: Choices
  onChange: (filter: ActivityFilter) => void
}

/** The chosen name stays on offer after a rename, or the list would say "All" over filtered figures. */
function named(
  names: string[] = [],
  chosen?: string | null,
  labels?: Map<string, string>,
): { id: string; label: string }[] {
  return [...new Set([...names, ...(chosen ? [chosen] : [])])].map((id) => ({ id, label: labels?.get(id) ?? id }))
}

export function FilterBar({ filter, choices, onChange }: FilterBarProps): ReactNode {
  const { t } = useTranslation()
  // The log also names models that have since been deleted.
  const labels = new Map(useModels().map((model) => [model.name, modelLabel(model)]))
  const selects = [
    { field: 'model', options: named(choices?.models, filter.model, labels) },
    { field: 'provider', options: named(choices?.providers, filter.provider) },
    { field: 'api_protocol', options: useProtocols() },
    { field: 'purpose', options: PURPOSES.map((id) => ({ id, label: t(`activity.purposes.${id}`) })) },
    { field: 'token', options: [...named(choices?.tokens, filter.token), { id: NONE, label: t('activity.noToken') }] },
  ] as const
  return (
    <div role="search" className="flex items-center gap-2 border-b px-3 py-2">
      <Select
        aria-label={t('activity.period')}
        value={filter.period_ms}
        onChange={({ target }) => onChange({ ...filter, period_ms: Number(target.value) || PERIODS.today })}
        className="w-34 shrink-0"
      >
        {(Object.keys(PERIODS) as (keyof typeof PERIODS)[]).map((id) => (
          <option key={id} value={PERIODS[id]}>
            {t(`activity.periods.${id}`)}
          </option>
        ))}
      </Select>
      {selects.map(({ field, options }) => (
        <Select
          key={field}
          aria-label={t(`activity.field.${field}`)}
          value={filter[field] === null ? NONE : (filter[field] ?? '')}
          onChange={({ target }) =>
            onChange({ ...filter, [field]: target.value === NONE ? null : target.value || undefined })
          }
          className="max-w-44 min-w-0 flex-1"
        >
          <option value="">{t(`activity.all.${field}`)}</option>
          {options.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </Select>
      ))}
    </div>
  )
}
