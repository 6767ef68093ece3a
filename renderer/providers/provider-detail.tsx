import { useMutation } from '@tanstack/react-query'
import { Pencil, Plus, Trash2 } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { hrefOf, navigate, providerRoute, redirect } from '#renderer/core/route.ts'
import { search } from '#renderer/core/search.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { ProviderCondition } from '#renderer/health/condition.tsx'
import { ConfirmDeletion } from '#renderer/models/dependents.tsx'
import { ServiceState, TrustState } from '#renderer/models/model-status.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { SearchInput } from '#renderer/ui/controls.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import { ProbeStatus } from '#renderer/verification/probe-list.tsx'
import { firstFailure, probesOf } from '#renderer/verification/probes.ts'
import type { ModelView } from '#shared/models.ts'
import type { ProviderView } from '#shared/providers.ts'
import { AddModelsDialog } from './add-models-dialog.tsx'
import { BalanceSection } from './balance.tsx'
import { EditDialog } from './edit-dialog.tsx'
import { dismiss, useModelsOf, useReplacementJob, useTestJob } from './jobs.ts'
import { NewKeyDialog } from './key-dialogs.tsx'
import { KeyPool } from './key-pool.tsx'
import { ReplacementProgress } from './replacement-progress.tsx'
import { Section } from './section.tsx'
import { TestResults } from './test-results.tsx'

/** Drawing thousands of rows would slow each step of a test. */
const MOST_SHOWN = 100
const SEARCHED_FROM = 12
const MOST_NAMED = 8

/** `view` names the dialog over it. */
export function ProviderDetail({ provider, view }: { provider: ProviderView; view?: string }): ReactNode {
  const { t } = useTranslation()
  const { id, name, host, base_urls, header_names, key_count, price_multiplier } = provider
  const labelOf = useProtocolLabel()
  const [deleting, setDeleting] = useState(false)
  const replacement = useReplacementJob(id)
  const test = useTestJob(id)
  const busy = [replacement, test].some((job) => job?.status === 'running') && t('verification.underWay')
  const close = (): void => redirect(...providerRoute(id))
  const facts = [
    ...Object.entries(base_urls).map(([api_protocol, url]) => [labelOf(api_protocol), url]),
    ...(header_names.length > 0 ? [[t('form.headers.title'), header_names.join(', ')]] : []),
    ...(price_multiplier === 1 ? [] : [[t('facts.name.price_multiplier'), `× ${price_multiplier}`]]),
  ]
  return (
    <section aria-label={name} className="relative min-w-0 flex-1 overflow-y-auto">
      <div className="mx-auto max-w-3xl space-y-5 p-5">
        <div className="flex items-center gap-1">
          <div className="min-w-0 flex-1">
            <h2 className="text-[16px] font-semibold tracking-tight wrap-anywhere">{name}</h2>
            {host !== name && <p className="wrap-anywhere text-muted">{host}</p>}
          </div>
          <Button icon={Pencil} disabledReason={busy} onClick={() => navigate(...providerRoute(id, 'edit'))}>
            {t('providers.edit.open')}
          </Button>
          <Button
            variant="ghost"
            icon={Trash2}
            aria-label={t('providers.delete.open')}
            disabledReason={busy}
            onClick={() => setDeleting(true)}
          />
        </div>
        {replacement && <ReplacementProgress key={replacement.id} job={replacement} />}
        <TestResults provider={provider} />
        {provider.models.some(({ in_service }) => in_service) && <ProviderCondition provider={provider} />}
        <dl className="grid grid-cols-[auto_1fr] gap-x-6 gap-y-1.5">
          {facts.map(([label, value]) => (
            <div key={label} className="contents">
              <dt className="text-muted">{label}</dt>
              <dd className="wrap-anywhere">{value}</dd>
            </div>
          ))}
        </dl>
        <KeyPool provider={provider} busy={busy} />
        <BalanceSection key={provider.config_revision} provider={provider} />
        <Models provider={provider} busy={busy} />
      </div>
      {view === 'edit' && <EditDialog provider={provider} onClose={close} />}
      {view === 'key' && <NewKeyDialog provider={provider} position={key_count + 1} onClose={close} />}
      {view === 'more' && <AddModelsDialog provider={provider} onClose={close} />}
      {deleting && <DeleteDialog provider={provider} onClose={() => setDeleting(false)} />}
    </section>
  )
}

function Models({ provider, busy }: { provider: ProviderView; busy: string | false }): ReactNode {
  const { t } = useTranslation()
  const models = useModelsOf(provider.id)
  const [query, setQuery] = useState('')
  const found = search(models, query, ({ name, model }) => `${name} ${model}`)
  const serving = models.filter(({ in_service }) => in_service).length
  const actions = (
    <>
      {(models.length >= SEARCHED_FROM || query) && (
        <SearchInput
          aria-label={t('providers.models.search')}
          placeholder={t('providers.models.search')}
          value={query}
          onChange={({ target }) => setQuery(target.value)}
          className="w-44"
        />
      )}
      <Button icon={Plus} disabledReason={busy} onClick={() => navigate(...providerRoute(provider.id, 'more'))}>
        {t('providers.models.add')}
      </Button>
    </>
  )
  return (
    <Section
      title={t('providers.models.title')}
      summary={models.length > 0 ? t('providers.serving', { serving, total: models.length }) : undefined}
      actions={actions}
    >
      {found.length === 0 ? (
        <p className="text-muted">{t(query ? 'providers.noMatch' : 'providers.models.none')}</p>
      ) : (
        <ul aria-label={t('providers.models.title')} className="divide-y rounded-lg border">
          {found.slice(0, MOST_SHOWN).map((model) => (
            <li key={model.id} className="flex min-h-9 items-center gap-2 px-3 py-1">
              <a
                href={hrefOf('models', 'show', model.id)}
                title={model.model}
                className="min-w-0 leading-6 wrap-anywhere hover:underline"
              >
                {model.name}
              </a>
              {model.is_default && <Badge accent>{t('models.default')}</Badge>}
              {model.kind === 'embedding' && <Badge>{t('form.kinds.embedding')}</Badge>}
              <div className="ml-auto w-28 shrink-0">
                <ModelState model={model} />
              </div>
            </li>
          ))}
        </ul>
      )}
      {found.length > MOST_SHOWN && (
        <p className="text-xs text-muted">{t('providers.more', { n: found.length - MOST_SHOWN })}</p>
      )}
    </Section>
  )
}

function ModelState({ model }: { model: ModelView }): ReactNode {
  const { trust_status, key_status, verification_attempt_status } = model
  if (trust_status !== 'unverified' || key_status === 'missing') return <ServiceState model={model} />
  if (verification_attempt_status === 'verifying') return <ProbeStatus state="running" />
  return firstFailure(probesOf(model)) ? <ProbeStatus state="failed" /> : <TrustState model={model} />
}

function DeleteDialog({ provider, onClose }: { provider: ProviderView; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const { id, name, models } = provider
  const test = useTestJob(id)
  const remove = useMutation({
    async mutationFn() {
      await api.providers.remove({ workspace, id, force: models.length > 0 })
      await dismiss(workspace, test)
    },
  })
  const names = models.slice(0, MOST_NAMED).map((model) => model.name)
  return (
    <ConfirmDeletion
      ids={models.map((model) => model.id)}
      title={t('providers.delete.title', { name })}
      text={models.length > 0 ? t('providers.delete.withModels', { count: models.length }) : t('providers.delete.text')}
      submit={t('providers.delete.submit')}
      action={remove}
      onConfirm={remove.mutate}
      onClose={onClose}
    >
      {names.length > 0 && (
        <p className="wrap-anywhere">
          {names.join(', ')} {models.length > MOST_NAMED && t('jobs.more', { n: models.length - MOST_NAMED })}
        </p>
      )}
    </ConfirmDeletion>
  )
}
