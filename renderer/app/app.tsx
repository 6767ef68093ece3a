import { type ReactNode, Suspense, useLayoutEffect } from 'react'
import { RestoreHost } from '#renderer/backups/restore-host.tsx'
import { CaptureBanner } from '#renderer/capture/capture-banner.tsx'
import { useCurrentLists, useModels, useSettings } from '#renderer/core/queries.ts'
import { redirect, useRoute } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { Alerts } from '#renderer/health/alerts.tsx'
import { followLanguage } from '#renderer/i18n/i18n.ts'
import { Loading } from '#renderer/ui/progress.tsx'
import { Wizard } from '#renderer/wizard/wizard.tsx'
import { WorkspaceScope } from '#renderer/workspaces/workspace-scope.tsx'
import { Banners } from './banners.tsx'
import { FailureBoundary } from './failure-boundary.tsx'
import { Shell } from './shell.tsx'

export function App(): ReactNode {
  return (
    <RestoreHost>
      <FailureBoundary>
        <Suspense fallback={<Loading />}>
          <Banners />
          <WorkspaceScope>
            <Suspense>
              <Alerts />
            </Suspense>
            <CaptureBanner />
            <CurrentScreen />
          </WorkspaceScope>
        </Suspense>
      </FailureBoundary>
    </RestoreHost>
  )
}

function CurrentScreen(): ReactNode {
  const { language, theme } = useSettings()
  const workspace = useWorkspace()
  const [screen] = useRoute()
  useCurrentLists()
  useLayoutEffect(() => followLanguage(language), [language])
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme
  }, [theme])
  if (!screen) return <Landing />
  return screen === 'setup' ? <Wizard key={workspace} /> : <Shell />
}

function Landing(): ReactNode {
  const { wizard_dismissed } = useSettings()
  const firstRun = useModels().length === 0 && !wizard_dismissed
  useLayoutEffect(() => redirect(firstRun ? 'setup' : 'models'), [firstRun])
  return null
}
