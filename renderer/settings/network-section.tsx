import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '#renderer/transport.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { NETWORK_KEY, NetworkForm } from './network-form.tsx'
import { Section } from './section.tsx'

export function NetworkSection(): ReactNode {
  const { t } = useTranslation()
  const { data: saved, error } = useQuery({ queryKey: NETWORK_KEY, queryFn: () => api.network.get() })
  if (!saved) return <ErrorNotice error={error} />
  return (
    <Section title={t('settings.network.title')}>
      <NetworkForm saved={saved} />
    </Section>
  )
}
