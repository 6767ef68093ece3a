// The route is `#/providers/view/provider id`, where the view names the dialog over that provider.
// For `new`, the last part is what the provider starts from.
import { KeyRound, Plus, Server } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { usePresets, useProtocols, useProviders } from '#renderer/core/queries.ts'
import { hrefOf, navigate, NEW_PROVIDER_ROUTE, providerRoute, redirect, useRoute } from '#renderer/core/route.ts'
import { search } from '#renderer/core/search.ts'
import { ConditionState } from '#renderer/health/condition.tsx'
import { useProviderHealth } from '#renderer/health/queries.ts'
import { useJobs } from '#renderer/jobs/use-jobs.ts'
import { SourcePicker } from '#renderer/model-form/source-picker.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { SearchInput } from '#renderer/ui/controls.tsx'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { EmptyState, Page } from '#renderer/ui/page.tsx'
import { BUSY, Status } from '#renderer/ui/status.tsx'
import type { ProviderView } from '#shared/providers.ts'
import { KEY_LOOKS } from './key-status.tsx'
import { ProviderDetail } from './provider-detail.tsx'
import { ProviderSetup } from './provider-setup.tsx'

const SEARCHED_FROM = 8

export default function ProvidersPage(): ReactNode {
  const { t } = useTranslation()
  const [, view, id] = useRoute()
  const providers = useProviders()
  // Read here, so that opening a dialog never suspends the page under it.
  useProtocols()
  usePresets()
  useJobs('test')
  const named = providers.find((provider) => provider.id === id)
  const shown = named ?? providers[0]
  const add = (
    <Button variant="primary" icon={Plus} onClick={() => navigate(...NEW_PROVIDER_ROUTE)}>
      {t('providers.add')}
    </Button>
  )
  return (
    <Page
      title={t('providers.title')}
      summary={shown && t('providers.summary', { count: providers.length })}
      actions={shown && add}
    >
      {shown ? (
        <div className="flex min-h-0 flex-1">
          <ProviderList providers={providers} shown={shown} />
          <ProviderDetail key={shown.id} provider={shown} view={named && view} />
        </div>
      ) : (
        <EmptyState icon={Server} title={t('providers.empty.title')} text={t('providers.empty.text')}>
          {add}
        </EmptyState>
      )}
      {view === 'new' && <NewProviderDialog key={id} source={id} />}
    </Page>
  )
}

function NewProviderDialog({ source }: { source?: string }): ReactNode {
  const { t } = useTranslation()
  const preset = usePresets().find(({ id }) => id === source)
  return (
    <Dialog
      title={preset ? t('providers.addFrom', { name: preset.name }) : t('providers.add')}
      shape="sheet"
      holdsInput={source !== undefined}
      onClose={() => navigate('providers')}
    >
      {source ? (
        <ProviderSetup
          source={source}
          onBack={() => navigate(...NEW_PROVIDER_ROUTE)}
          onSaved={({ id }) => redirect(...providerRoute(id))}
        />
      ) : (
        <div className="flex min-h-0 flex-col gap-3 p-5">
          <SourcePicker onChoose={(chosen) => navigate(...NEW_PROVIDER_ROUTE, chosen)} />
        </div>
      )}
    </Dialog>
  )
}

const reveal = (link: HTMLElement | null): void => link?.scrollIntoView({ block: 'nearest' })

function ProviderList({ providers, shown }: { providers: ProviderView[]; shown: ProviderView }): ReactNode {
  const { t } = useTranslation()
  const [query, setQuery] = useState('')
  const found = search(providers, query, ({ name, host }) => `${name} ${host}`)
  const replacing = useJobs('replacement').filter(({ status }) => status === 'running')
  return (
    <nav aria-label={t('providers.title')} className="flex w-56 shrink-0 flex-col border-r wide:w-64">
      {(providers.length >= SEARCHED_FROM || query) && (
        <SearchInput
          aria-label={t('providers.search')}
          placeholder={t('providers.search')}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          className="mx-2 mt-2"
        />
      )}
      <ul className="space-y-0.5 overflow-y-auto p-2">
        {found.map((provider) => (
          <li key={provider.id}>
            <a
              ref={provider === shown ? reveal : undefined}
              href={hrefOf(...providerRoute(provider.id))}
              aria-current={provider === shown ? 'true' : undefined}
              className="block rounded-lg px-3 py-2 -outline-offset-2 hover:bg-canvas aria-[current]:bg-hover"
            >
              <span className="block truncate font-medium">{provider.name}</span>
              {provider.host !== provider.name && (
                <span className="block truncate text-xs text-muted">{provider.host}</span>
              )}
              <span className="mt-0.5 block text-xs">
                {replacing.some(({ summary }) => summary.provider_id === provider.id) ? (
                  <Status {...BUSY}>{t('providers.testingEdit')}</Status>
                ) : (
                  <Health provider={provider} />
                )}
              </span>
            </a>
          </li>
        ))}
      </ul>
      {found.length === 0 && <p className="px-5 text-muted">{t('providers.noMatch')}</p>}
    </nav>
  )
}

/** Trouble with a key or with calls, or else how many models are in service. */
function Health({ provider: { id, key_status, key_states, models } }: { provider: ProviderView }): ReactNode {
  const { t } = useTranslation()
  const health = useProviderHealth(id)
  if (key_status === 'missing') {
    return (
      <Status tone="warn" icon={KeyRound}>
        {t('providers.health.missing')}
      </Status>
    )
  }
  for (const trouble of ['refused', 'cooling'] as const) {
    const count = key_states.filter(({ state }) => state === trouble).length
    if (count > 0) return <Status {...KEY_LOOKS[trouble]}>{t(`providers.health.${trouble}`, { count })}</Status>
  }
  if (health?.state === 'failing' || health?.state === 'unsteady') return <ConditionState state={health.state} />
  const serving = models.filter(({ in_service }) => in_service).length
  return (
    <Status {...KEY_LOOKS[serving > 0 ? 'ready' : 'unused']}>
      {models.length > 0 ? t('providers.serving', { serving, total: models.length }) : t('providers.health.empty')}
    </Status>
  )
}
