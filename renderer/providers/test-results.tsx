import { useMutation } from '@tanstack/react-query'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { useIfStillDefault, useRuns } from '#renderer/core/queries.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { JobProgress } from '#renderer/jobs/job-progress.tsx'
import { ConfirmDeletion } from '#renderer/models/dependents.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { TestDebugFold } from '#renderer/verification/debug-fold.tsx'
import { Remedies } from '#renderer/verification/remedies.tsx'
import type { JobView } from '#shared/jobs.ts'
import type { ModelPatch, ModelView } from '#shared/models.ts'
import type { ProviderView } from '#shared/providers.ts'
import { EditDialog } from './edit-dialog.tsx'
import { dismiss, startTest, useModelsOf, useReplacementJob, useTestJob } from './jobs.ts'
import { PANEL } from './replacement-progress.tsx'

interface TestResultsProps {
  provider: ProviderView
  /** It is all that the screen shows of the provider, so it lists the models under test and cannot be dismissed. */
  alone?: boolean
}

/** The test of a provider's new models, and what can be done about those that have not passed. */
export function TestResults({ provider, alone = false }: TestResultsProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const runs = useRuns()
  const latest = useTestJob(provider.id)
  const models = useModelsOf(provider.id)
  const [dialog, setDialog] = useState<'edit' | 'key' | 'delete'>()
  const close = (): void => setDialog(undefined)
  const job = latest && isOutdated(latest, models) ? undefined : latest
  const madeDefault = useIfStillDefault(job?.summary.made_default)
  const unfinished = new Set(job?.tasks.filter(({ status }) => status !== 'passed').map(({ model_id }) => model_id))
  const unverified = models.filter(({ trust_status }) => trust_status === 'unverified')
  const waiting = job ? unverified.filter(({ id }) => unfinished.has(id)) : unverified
  const example = waiting.find(({ suggestions }) => suggestions.length > 0) ?? waiting[0]
  const nonePassed = unverified.length === models.length

  /** A wrong URL is the provider's fault unless a model has passed with it. Any other fix goes to each model that needs it. */
  async function apply(model: ModelView, patch: ModelPatch): Promise<void> {
    if (patch.base_url && nonePassed) {
      const base_urls = { [model.api_protocol]: patch.base_url }
      await api.providers.edit({ workspace, id: provider.id, patch: { base_urls } })
      return
    }
    const needsIt = ({ suggestions }: ModelView): boolean =>
      suggestions.some((suggestion) => JSON.stringify(suggestion.patch) === JSON.stringify(patch))
    for (const { id } of waiting.filter((other) => other === model || needsIt(other)))
      await api.models.edit({ workspace, id, patch })
  }

  const retest = useMutation({
    async mutationFn(fix?: ModelPatch) {
      if (fix && example) await apply(example, fix)
      await startTest(workspace, waiting, latest)
    },
  })
  const remove = useMutation({
    async mutationFn() {
      await api.fleet.applyToMany({ workspace, ids: waiting.map(({ id }) => id), action: 'remove' })
      await dismiss(workspace, job)
    },
    onSuccess: close,
  })
  // No retest during Test and replace, since a model that entered service would make its result stale.
  const replacing = useReplacementJob(provider.id)?.status === 'running'
  const busy = (replacing && t('verification.underWay')) || (retest.isPending && t('common.working'))
  const testButton = (
    <Button disabledReason={busy} onClick={() => retest.mutate(undefined)}>
      {t(job ? 'providers.test.again' : 'providers.test.start')}
    </Button>
  )

  if (!job) {
    if (waiting.length === 0 || provider.key_status === 'missing') return null
    return (
      <>
        <Notice tone="info" action={testButton}>
          {t('providers.test.waiting', { count: waiting.length })}
        </Notice>
        <ErrorNotice error={retest.error} />
      </>
    )
  }
  const running = job.status === 'running'
  return (
    <div className={alone ? 'space-y-3' : `${PANEL} space-y-3`}>
      <JobProgress job={job} listsTasks={alone && running} dismissible={!alone}>
        <p className="pl-5 wrap-anywhere text-muted empty:hidden">
          {running
            ? t('providers.test.enables')
            : madeDefault && t('providers.test.madeDefault', { name: madeDefault })}
        </p>
      </JobProgress>
      {!running && example && (
        <>
          <Remedies model={example} disabledReason={busy} onApply={retest.mutate} onEnterKey={() => setDialog('key')} />
          <TestDebugFold run={runs.get(example.id)} />
          <ErrorNotice error={retest.error} />
          <div className="flex flex-wrap gap-2">
            {testButton}
            {nonePassed ? (
              <Button onClick={() => setDialog('edit')}>{t('providers.test.edit')}</Button>
            ) : (
              <Button onClick={() => setDialog('delete')}>
                {t('providers.test.remove', { count: waiting.length })}
              </Button>
            )}
          </div>
        </>
      )}
      {(dialog === 'edit' || dialog === 'key') && (
        <EditDialog
          provider={provider}
          wantsKey={dialog === 'key'}
          onRetest={() => retest.mutate(undefined)}
          onClose={close}
        />
      )}
      {dialog === 'delete' && (
        <ConfirmDeletion
          ids={waiting.map(({ id }) => id)}
          title={t('providers.test.removeTitle', { count: waiting.length })}
          text={t('providers.test.removeText')}
          submit={t('providers.delete.submit')}
          action={remove}
          onConfirm={remove.mutate}
          onClose={close}
        />
      )}
    </div>
  )
}

/** Whether a model that passed has lost its trust since. While one is under test, the models may lag behind the job. */
function isOutdated({ status, tasks }: JobView, models: ModelView[]): boolean {
  if (status === 'running' || models.some((model) => model.verification_attempt_status === 'verifying')) return false
  const passed = new Set(tasks.filter((task) => task.status === 'passed').map(({ model_id }) => model_id))
  return models.some(({ id, trust_status }) => passed.has(id) && trust_status === 'unverified')
}
