import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Page } from '#renderer/ui/page.tsx'
import { AboutSection } from './about-section.tsx'
import { AppearanceSection } from './appearance-section.tsx'
import { BackupsSection } from './backups-section.tsx'
import { KeyStorageSection } from './key-storage-section.tsx'
import { LimitsSection } from './limits-section.tsx'
import { NetworkSection } from './network-section.tsx'

export function SettingsPage(): ReactNode {
  const { t } = useTranslation()
  return (
    <Page title={t('settings.title')}>
      <div className="overflow-y-auto">
        <div className="mx-auto max-w-2xl space-y-7 px-5 py-7">
          <AppearanceSection />
          <NetworkSection />
          <KeyStorageSection />
          <LimitsSection />
          <BackupsSection />
          <AboutSection />
        </div>
      </div>
    </Page>
  )
}
