import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useUpdateSettings } from '#renderer/core/mutations.ts'
import { useSettings } from '#renderer/core/queries.ts'
import { Checkbox } from '#renderer/ui/controls.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { NumbersForm } from './numbers-form.tsx'
import { Section } from './section.tsx'

const THRESHOLDS = [
  'guard_min_success_percent',
  'guard_max_success_drop_points',
  'guard_max_rate_limited_percent',
  'guard_max_empty_percent',
  'guard_max_json_failed_percent',
  'guard_max_slowdown',
  'guard_min_samples',
] as const

export function GuardSection(): ReactNode {
  const { t } = useTranslation()
  const { guard_slowdown_pauses } = useSettings()
  const update = useUpdateSettings()
  const fields = THRESHOLDS.map((name) => ({
    name,
    label: t(`health.settings.${name}.label`),
    help: t(`health.settings.${name}.help`),
  }))
  return (
    <Section title={t('health.settings.guard')}>
      <NumbersForm
        fields={fields}
        saveLabel={t('health.settings.saveThresholds')}
        savedLabel={t('health.settings.thresholdsSaved')}
      />
      <div className="space-y-1 px-4 py-3">
        <Checkbox
          checked={guard_slowdown_pauses}
          onChange={({ target }) => update.mutate({ guard_slowdown_pauses: target.checked })}
        >
          {t('health.settings.guard_slowdown_pauses.label')}
        </Checkbox>
        <p className="text-xs text-muted">{t('health.settings.guard_slowdown_pauses.help')}</p>
        <ErrorNotice error={update.error} />
      </div>
    </Section>
  )
}
