import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProviders } from '#renderer/core/queries.ts'
import { Page } from '#renderer/ui/page.tsx'

export default function ProvidersPage(): ReactNode {
  const { t } = useTranslation()
  return (
    <Page title={t('providers.title')}>
      <ul className="divide-y overflow-y-auto">
        {useProviders().map(({ id, name, host }) => (
          <li key={id} className="px-5 py-2">
            {name} <span className="text-muted">{host}</span>
          </li>
        ))}
      </ul>
    </Page>
  )
}
