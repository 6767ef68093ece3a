import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProviders } from '#renderer/core/queries.ts'
import { hrefOf, providerRoute } from '#renderer/core/route.ts'
import { KEY_LOOKS } from '#renderer/providers/key-pool.tsx'
import { masked } from '#renderer/providers/masked.ts'
import { Fact } from '#renderer/ui/page.tsx'
import { Status } from '#renderer/ui/status.tsx'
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

function Keys({ provider: { key_hints, key_states, models } }: { provider: ProviderView }): ReactNode {
  const { t, i18n } = useTranslation()
  const serves = models.some(({ in_service }) => in_service)
  return (
    <ul aria-label={t('keys.title')} className="space-y-1">
      {key_states.map(({ state, until }, index) => {
        const shown = state === 'ready' && !serves ? 'unused' : state
        const time = until && new Date(until).toLocaleTimeString(i18n.language)
        return (
          <li key={index} className="flex items-center gap-3">
            <code>{masked(key_hints[index])}</code>
            <Status {...KEY_LOOKS[shown]}>{t(`keys.state.${shown}`, { time })}</Status>
          </li>
        )
      })}
    </ul>
  )
}
