import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useModels } from '#renderer/core/queries.ts'
import { hrefOf, providerRoute } from '#renderer/core/route.ts'
import type { HealthReport } from '#shared/health.ts'
import { AlertsSection } from './alerts.tsx'
import { ConditionLine } from './condition.tsx'
import { GuardSection } from './guard-section.tsx'
import { useHealthReport } from './queries.ts'
import { Section } from './section.tsx'

const ROW = 'flex gap-4 px-4 py-3'

export function HealthPanel(): ReactNode {
  const report = useHealthReport((whole) => whole)
  return (
    <div className="space-y-6 overflow-y-auto p-5">
      {report && <Conditions {...report} />}
      <GuardSection />
    </div>
  )
}

function Conditions({ alerts, models, providers }: HealthReport): ReactNode {
  const { t } = useTranslation()
  const uncalled = useModels().length - models.length
  return (
    <>
      {alerts.length > 0 && <AlertsSection alerts={alerts} />}
      <Section
        title={t('health.section.models')}
        intro={models.length > 0 && uncalled > 0 ? t('health.uncalled', { count: uncalled }) : undefined}
        empty={t('health.noCalls')}
      >
        {models.map((model) => (
          <li key={model.id} className={ROW}>
            <ConditionLine of="model" health={model} href={hrefOf('models', 'show', model.id)} />
          </li>
        ))}
      </Section>
      {providers.length > 0 && (
        <Section title={t('health.section.providers')}>
          {providers.map((provider) => (
            <li key={provider.id} className={ROW}>
              <ConditionLine of="provider" health={provider} href={hrefOf(...providerRoute(provider.id))} />
            </li>
          ))}
        </Section>
      )}
    </>
  )
}
