import { useQuery, type UseQueryResult } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { api } from '#renderer/transport.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { NETWORK_KEY, NetworkForm } from './network-form.tsx'
import { Section } from './section.tsx'

export function useNetwork(): UseQueryResult<Awaited<ReturnType<typeof api.network.get>>> {
  return useQuery({ queryKey: NETWORK_KEY, queryFn: () => api.network.get() })
}

export function NetworkSection(): ReactNode {
  const { t } = useTranslation()
  const { data: saved, error } = useNetwork()
  if (!saved) return <ErrorNotice error={error} />
  return (
    <Section title={t('settings.network.title')}>
      <NetworkForm saved={saved} />
    </Section>
  )
}
