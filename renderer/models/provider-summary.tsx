import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProviders } from '#renderer/core/queries.ts'
import { hrefOf, providerRoute } from '#renderer/core/route.ts'
import { KeyStatus, masked } from '#renderer/providers/key-status.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import type { ProviderView } from '#shared/providers.ts'

/** A model's provider and the health of its keys, which are changed on the provider's page. */
export function ProviderSummary({ provider_id }: { provider_id: string }): ReactNode {
  const { t } = useTranslation()
  const provider = useProviders().find(({ id }) => id === provider_id)
  if (!provider) return null
  const { name, key_status } = provider
  return (
    <>
      <Fact label={t('models.provider')}>
        <a href={hrefOf(...providerRoute(provider_id))} className="font-medium text-accent hover:underline">
          {name}
        </a>
      </Fact>
      <Fact label={t('keys.title')}>
        {key_status === 'set' ? <Keys provider={provider} /> : t(`keys.without.${key_status}`)}
      </Fact>
    </>
  )
}

function Keys({ provider }: { provider: ProviderView }): ReactNode {
  const { t } = useTranslation()
  return (
    <ul aria-label={t('keys.title')} className="space-y-1">
      {provider.key_hints.map((hint, index) => (
        <li key={index} className="flex items-center gap-3">
          <code>{masked(hint)}</code>
          <KeyStatus provider={provider} index={index} />
        </li>
      ))}
    </ul>
  )
}
