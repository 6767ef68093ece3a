import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { NumbersForm } from './numbers-form.tsx'
import { Section } from './section.tsx'

const LIMITS = [
  'silence_seconds',
  'probe_seconds',
  'max_image_mib',
  'max_images',
  'max_images_total_mib',
  'max_request_mib',
] as const

export function LimitsSection(): ReactNode {
  const { t } = useTranslation()
  const fields = LIMITS.map((name) => ({
    name,
    label: t(`settings.limits.${name}.label`),
    help: t(`settings.limits.${name}.help`),
  }))
  return (
    <Section title={t('settings.limits.title')}>
      <NumbersForm fields={fields} saveLabel={t('settings.limits.save')} savedLabel={t('settings.limits.saved')} />
    </Section>
  )
}
