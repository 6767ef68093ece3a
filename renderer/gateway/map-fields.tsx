import { ArrowRight, Plus, X } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { Input, Select } from '#renderer/ui/controls.tsx'
import type { NameMap } from '#shared/name-maps.ts'
import { TargetOptions } from './choice-options.tsx'

interface MapFieldsProps {
  maps: NameMap[]
  error: string | false
  onChange: (maps: NameMap[]) => void
}

export function MapFields({ maps, error, onChange }: MapFieldsProps): ReactNode {
  const { t } = useTranslation()
  return (
    <fieldset className="min-w-0 space-y-2">
      <legend className="mb-1 font-medium">{t('gateway.maps.title')}</legend>
      <p className="text-xs text-muted">{t('gateway.maps.help')}</p>
      {maps.map((map, index) => (
        // oxlint-disable-next-line react/no-array-index-key -- a map has no id, and its fields are controlled
        <div key={index} className="grid grid-cols-[minmax(0,1fr)_auto_minmax(0,1fr)_auto] items-center gap-2">
          <Input
            aria-label={t('gateway.maps.pattern', { n: index + 1 })}
            placeholder={index === 0 ? '*haiku*' : undefined}
            value={map.pattern}
            onChange={(event) => onChange(maps.with(index, { ...map, pattern: event.target.value }))}
          />
          <ArrowRight size={14} className="text-muted" />
          <Select
            aria-label={t('gateway.maps.target', { n: index + 1 })}
            value={map.target}
            onChange={(event) => onChange(maps.with(index, { ...map, target: event.target.value }))}
          >
            <TargetOptions present={map.target} />
          </Select>
          <Button
            variant="ghost"
            icon={X}
            aria-label={t('gateway.maps.remove', { n: index + 1 })}
            onClick={() => onChange(maps.toSpliced(index, 1))}
          />
        </div>
      ))}
      {error && (
        <p role="alert" className="text-xs text-bad">
          {error}
        </p>
      )}
      <Button icon={Plus} onClick={() => onChange([...maps, { pattern: '', target: 'default' }])}>
        {t('gateway.maps.add')}
      </Button>
    </fieldset>
  )
}
