import { CircleCheck, Hourglass, ShieldX } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProviders } from '#renderer/core/queries.ts'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { KeyState } from '#shared/fleet.ts'
import type { ModelView } from '#shared/models.ts'

const LOOKS: Record<KeyState['state'], StatusLook> = {
  ready: { tone: 'good', icon: CircleCheck },
  cooling: { tone: 'warn', icon: Hourglass },
  refused: { tone: 'bad', icon: ShieldX },
}

/** A model's provider and the health of its keys. They are changed on the provider's page. */
export function ProviderSummary({ model }: { model: ModelView }): ReactNode {
  const { t, i18n } = useTranslation()
  const provider = useProviders().find(({ id }) => id === model.provider_id)
  if (!provider) return null
  return (
    <section aria-label={t('models.provider.title')} className="space-y-2">
      <h3 className="font-medium">{t('models.provider.title')}</h3>
      <p>{provider.name}</p>
      <ul>
        {provider.key_states.map(({ state, until }, index) => (
          <li key={index} className="flex items-center gap-3">
            <code>…{provider.key_hints[index]}</code>
            <Status {...LOOKS[state]}>
              {t(`models.provider.key.${state}`, { time: until && new Date(until).toLocaleTimeString(i18n.language) })}
            </Status>
          </li>
        ))}
      </ul>
    </section>
  )
}
