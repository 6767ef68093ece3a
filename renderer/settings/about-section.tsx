import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useAbout } from '#renderer/core/queries.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Row, Section } from './section.tsx'

export function AboutSection(): ReactNode {
  const { t } = useTranslation()
  const { data: about, error } = useAbout()
  if (!about) return <ErrorNotice error={error} />
  return (
    <Section title={t('settings.about')}>
      <Row label={t('settings.dataFolder')} help={<code className="text-xs select-all">{about.data_folder}</code>} />
      <Row label={t('settings.version')}>{() => <span className="text-muted tabular-nums">{about.version}</span>}</Row>
    </Section>
  )
}
