import { ListTree } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocols } from '#renderer/core/queries.ts'
import { Button } from '#renderer/ui/button.tsx'
import { SearchInput, Select } from '#renderer/ui/controls.tsx'
import { type Filter, STATES } from './view.ts'

interface FilterBarProps {
  filter: Filter
  /** How many match, while some do not. */
  matching?: number
  onChange: (filter: Filter) => void
  isGrouped: boolean
  onGroup: (isGrouped: boolean) => void
}

export function FilterBar({ filter, matching, onChange, isGrouped, onGroup }: FilterBarProps): ReactNode {
  const { t } = useTranslation()
  const choices = [
    { field: 'protocol', options: useProtocols() },
    { field: 'state', options: STATES.map((id) => ({ id, label: t(`models.filter.states.${id}`) })) },
    { field: 'kind', options: (['chat', 'embedding'] as const).map((id) => ({ id, label: t(`form.kinds.${id}`) })) },
  ] as const
  return (
    <div role="search" className="flex items-center gap-2 border-b px-3 py-2">
      <SearchInput
        aria-label={t('models.filter.search')}
        placeholder={t('models.filter.placeholder')}
        value={filter.query}
        onChange={({ target }) => onChange({ ...filter, query: target.value })}
        className="w-64"
      />
      {choices.map(({ field, options }) => (
        <Select
          key={field}
          aria-label={t(`models.filter.by.${field}`)}
          value={filter[field]}
          onChange={({ target }) => onChange({ ...filter, [field]: target.value })}
          className="max-w-44"
        >
          <option value="">{t(`models.filter.all.${field}`)}</option>
          {options.map(({ id, label }) => (
            <option key={id} value={id}>
              {label}
            </option>
          ))}
        </Select>
      ))}
      <p aria-live="polite" className="ml-auto text-xs whitespace-nowrap text-muted tabular-nums">
        {matching !== undefined && t('models.filter.matching', { matching })}
      </p>
      <Button
        variant="ghost"
        icon={ListTree}
        aria-label={t('models.group.toggle')}
        aria-pressed={isGrouped}
        onClick={() => onGroup(!isGrouped)}
        className="aria-pressed:bg-accent/8 aria-pressed:text-accent"
      />
    </div>
  )
}
