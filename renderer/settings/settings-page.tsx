// `#/settings/section` scrolls to that section.
import { type ReactNode, useEffect, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useAbout } from '#renderer/core/queries.ts'
import { hrefOf, useRoute } from '#renderer/core/route.ts'
import { Page } from '#renderer/ui/page.tsx'
import { AboutSection } from './about-section.tsx'
import { AppearanceSection } from './appearance-section.tsx'
import { BackupsSection } from './backups-section.tsx'
import { CurrencySection } from './currency-section.tsx'
import { GuardSection } from './guard-section.tsx'
import { KeyStorageSection } from './key-storage-section.tsx'
import { LimitsSection } from './limits-section.tsx'
import { NetworkSection, useNetwork } from './network-section.tsx'
import { RetentionSection } from './retention-section.tsx'
import { TransferSection } from './transfer-section.tsx'
import { WorkspacesSection } from './workspaces-section.tsx'

const SECTIONS = [
  { id: 'appearance', title: 'settings.appearance', Component: AppearanceSection },
  { id: 'currency', title: 'money.currency.title', Component: CurrencySection },
  { id: 'workspaces', title: 'workspaces.title', Component: WorkspacesSection },
  { id: 'network', title: 'settings.network.title', Component: NetworkSection },
  { id: 'keys', title: 'settings.keys.title', Component: KeyStorageSection },
  { id: 'limits', title: 'settings.limits.title', Component: LimitsSection },
  { id: 'retention', title: 'health.settings.retention', Component: RetentionSection },
  { id: 'guard', title: 'health.settings.guard', Component: GuardSection },
  { id: 'transfer', title: 'transfer.title', Component: TransferSection },
  { id: 'backups', title: 'backups.title', Component: BackupsSection },
  { id: 'about', title: 'settings.about', Component: AboutSection },
] as const

const elementOf = (id?: string): HTMLElement | null => document.getElementById(`settings-${id}`)

function reveal(id?: string): void {
  elementOf(id)?.scrollIntoView()
  elementOf(id)?.focus({ preventScroll: true })
}

export function SettingsPage(): ReactNode {
  const { t } = useTranslation()
  const [, wanted] = useRoute()
  const [inView, setInView] = useState<string>(SECTIONS[0].id)
  useEffect(() => reveal(wanted), [wanted])
  // Sections that are still being read push the later ones down when they appear.
  const settled = [useAbout(), useNetwork()].every(({ isPending }) => !isPending)
  useEffect(() => {
    const section = elementOf(wanted)
    if (section?.contains(document.activeElement)) section.scrollIntoView()
  }, [wanted, settled])

  function follow(scroller: HTMLElement): void {
    const line = scroller.getBoundingClientRect().top + scroller.clientHeight / 8
    const passed = SECTIONS.findLast(({ id }) => (elementOf(id)?.getBoundingClientRect().top ?? Infinity) <= line)
    setInView((passed ?? SECTIONS[0]).id)
  }

  return (
    <Page title={t('settings.title')}>
      <div className="flex min-h-0 flex-1">
        <nav aria-label={t('settings.sections')} className="w-44 shrink-0 space-y-0.5 overflow-y-auto py-6 pr-1 pl-2.5">
          {SECTIONS.map(({ id, title }) => (
            <a
              key={id}
              href={hrefOf('settings', id)}
              aria-current={id === inView ? 'location' : undefined}
              onClick={() => reveal(id)}
              className="block rounded-md px-2.5 py-1.5 text-muted hover:text-ink aria-[current]:bg-hover aria-[current]:font-medium aria-[current]:text-ink"
            >
              {t(title)}
            </a>
          ))}
        </nav>
        <div
          className="relative min-w-0 flex-1 overflow-y-auto"
          onScroll={({ currentTarget }) => follow(currentTarget)}
        >
          {SECTIONS.map(({ id, Component }) => (
            <div
              key={id}
              id={`settings-${id}`}
              tabIndex={-1}
              className="min-h-32 max-w-2xl space-y-7 px-5 pt-7 outline-none last:min-h-full"
            >
              <Component />
            </div>
          ))}
        </div>
      </div>
    </Page>
  )
}
