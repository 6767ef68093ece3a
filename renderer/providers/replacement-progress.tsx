import { useMutation } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { JobProgress } from '#renderer/jobs/job-progress.tsx'
import { DependentLines, useDependents } from '#renderer/models/dependents.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import type { JobView, ReplacementSummary } from '#shared/jobs.ts'

export const PANEL = 'rounded-lg border bg-canvas/60 px-3 pt-1.5 pb-3'

const MOST_NAMED = 8

interface ReplacementProgressProps {
  job: JobView<ReplacementSummary>
  dismissible?: boolean
}

/** Test and replace on a provider, while it runs and afterwards. */
export function ReplacementProgress({ job, dismissible }: ReplacementProgressProps): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const accept = useMutation({ mutationFn: () => api.providers.acceptPartial({ workspace, id: job.id }) })
  const { saved, can_accept_partial, out_of_service } = job.summary
  const running = job.status === 'running'
  const outcome = saved ? 'saved' : running ? 'running' : 'unchanged'
  const names = out_of_service.slice(0, MOST_NAMED).join(', ') + (out_of_service.length > MOST_NAMED ? '…' : '')
  const failed = job.tasks.filter(({ status }) => status !== 'passed').map(({ model_id }) => model_id)
  return (
    <div className={`${PANEL} space-y-2`}>
      <JobProgress job={job} listsTasks={running} dismissible={dismissible}>
        <p role="status" className="pl-5 wrap-anywhere">
          {t(`providers.replacement.${outcome}`)}{' '}
          {names && t('providers.replacement.outOfService', { count: out_of_service.length, names })}
        </p>
      </JobProgress>
      {can_accept_partial && !running && (
        <Notice tone="warn" title={t('providers.replacement.partial.title')}>
          <p className="text-xs">{t('providers.replacement.partial.text', { count: failed.length })}</p>
          <Consequences ids={failed} />
          <Button
            disabledReason={accept.isPending && t('form.saving')}
            onClick={() => accept.mutate()}
            className="mt-2 mb-1 text-ink"
          >
            {t('providers.replacement.partial.accept', { count: failed.length })}
          </Button>
        </Notice>
      )}
      <ErrorNotice error={accept.error} />
    </div>
  )
}

/** Says what follows if these models leave service. */
export function Consequences({ ids }: { ids: string[] }): ReactNode {
  const { data: dependents } = useDependents(ids)
  return (
    <div className="text-xs wrap-anywhere empty:hidden">{dependents && <DependentLines dependents={dependents} />}</div>
  )
}
