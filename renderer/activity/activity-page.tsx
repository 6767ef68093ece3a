// The route is `#/activity/tab`, and for the calls what address.ts adds.
import { Tabs } from 'radix-ui'
import { type ReactNode, Suspense } from 'react'
import { useTranslation } from 'react-i18next'
import { CaptureSwitch } from '#renderer/capture/capture-switch.tsx'
import { navigate, useRoute } from '#renderer/core/route.ts'
import { AuditPanel } from '#renderer/health/audit-panel.tsx'
import { HealthPanel } from '#renderer/health/health-panel.tsx'
import { Page } from '#renderer/ui/page.tsx'
import { TAB_PANEL, TabList } from '#renderer/ui/tab-list.tsx'
import { viewOf } from './address.ts'
import { CallsPanel } from './calls-panel.tsx'

const TABS = ['calls', 'health', 'audit'] as const

export default function ActivityPage(): ReactNode {
  const { t } = useTranslation()
  const [, wanted, query] = useRoute()
  const panels = {
    calls: <CallsPanel view={viewOf(query)} />,
    health: <HealthPanel />,
    audit: <AuditPanel />,
  }
  const tabs = TABS.map((id) => ({ id, title: t(`activity.tab.${id}`) }))
  return (
    <Tabs.Root
      value={TABS.find((id) => id === wanted) ?? 'calls'}
      onValueChange={(tab) => navigate('activity', tab)}
      className="contents"
    >
      <Page
        title={t('activity.title')}
        actions={
          <>
            <CaptureSwitch />
            <TabList label={t('activity.title')} tabs={tabs} />
          </>
        }
      >
        {TABS.map((id) => (
          <Tabs.Content key={id} value={id} tabIndex={-1} className={TAB_PANEL}>
            <Suspense>{panels[id]}</Suspense>
          </Tabs.Content>
        ))}
      </Page>
    </Tabs.Root>
  )
}
