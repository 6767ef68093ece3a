import { Unplug } from 'lucide-react'
import { type ReactNode, Suspense, useLayoutEffect } from 'react'
import { useTranslation } from 'react-i18next'
import { useConnectionFailure } from '#renderer/core/events.ts'
import { useModels, useSettings } from '#renderer/core/queries.ts'
import { redirect, useRoute } from '#renderer/core/route.ts'
import { applyLanguage } from '#renderer/i18n/i18n.ts'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import { Wizard } from '#renderer/wizard/wizard.tsx'
import { FailureBoundary } from './failure-boundary.tsx'
import { Shell } from './shell.tsx'

export function App(): ReactNode {
  const { t } = useTranslation()
  const loading = (
    <div role="status" className="m-auto">
      <Status {...BUSY}>{t('common.loading')}</Status>
    </div>
  )
  return (
    <FailureBoundary>
      <Suspense fallback={loading}>
        <ConnectionBanner />
        <CurrentScreen />
      </Suspense>
    </FailureBoundary>
  )
}

function CurrentScreen(): ReactNode {
  const { language, theme } = useSettings()
  const [screen] = useRoute()
  useLayoutEffect(() => applyLanguage(language), [language])
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme
  }, [theme])
  if (!screen) return <Landing />
  return screen === 'setup' ? <Wizard /> : <Shell />
}

function Landing(): ReactNode {
  const { wizard_dismissed } = useSettings()
  const firstRun = useModels().length === 0 && !wizard_dismissed
  useLayoutEffect(() => redirect(firstRun ? 'setup' : 'models'), [firstRun])
  return null
}

function ConnectionBanner(): ReactNode {
  const failure = useConnectionFailure()
  const { message, hint } = useErrorWording()(failure)
  if (!failure) return null
  return (
    <div role="alert" className="flex items-center gap-2 border-b border-warn/25 bg-warn/8 px-4 py-2">
      <Unplug size={14} className="text-warn" />
      <p>
        <strong className="font-medium">{message}</strong> {hint}
      </p>
    </div>
  )
}
