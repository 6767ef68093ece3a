import { Power } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useIfStillDefault, useModels } from '#renderer/core/queries.ts'
import { Failures } from '#renderer/jobs/failures.tsx'
import { JobProgress, ProgressPanel } from '#renderer/jobs/job-progress.tsx'
import { useJobs } from '#renderer/jobs/use-jobs.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import type { JobView, TestSummary } from '#shared/jobs.ts'
import type { Bulk, ChangeReport } from './use-bulk.ts'

/** The work on many models that is under way, and afterwards its summary. The newest comes first. */
export function BulkProgress({ bulk }: { bulk: Bulk }): ReactNode {
  const { t } = useTranslation()
  const tests = useJobs('test').map((job, index) => (
    <TestProgress
      key={job.id}
      job={job}
      label={index > 0 ? t('models.bulk.nthProgress', { n: index + 1 }) : undefined}
      bulk={bulk}
    />
  ))
  return (
    <div className="order-2 max-h-[40vh] shrink-0 overflow-y-auto *:border-t *:py-2 *:pr-3 *:pl-5">
      {Boolean(bulk.error) && (
        <div>
          <ErrorNotice error={bulk.error} />
        </div>
      )}
      {bulk.report && <ChangeProgress report={bulk.report} bulk={bulk} />}
      {tests.toReversed()}
    </div>
  )
}

function TestProgress({ job, label, bulk }: { job: JobView<TestSummary>; label?: string; bulk: Bulk }): ReactNode {
  const { t } = useTranslation()
  const models = useModels()
  const { enables } = job.summary
  const madeDefault = useIfStillDefault(job.summary.made_default)
  const passed = new Set(job.tasks.filter(({ status }) => status === 'passed').map(({ model_id }) => model_id))
  const ids = models
    .filter(({ id, enabled, trust_status }) => passed.has(id) && trust_status === 'verified' && !enabled)
    .map(({ id }) => id)
  const enable = job.status !== 'running' && !enables && ids.length > 0 && (
    <Button
      icon={Power}
      disabledReason={bulk.report?.running && t('models.bulk.busy')}
      onClick={() => bulk.change({ action: 'enable', ids })}
    >
      {t('models.bulk.enablePassed')}
    </Button>
  )
  return (
    <JobProgress job={job} label={label} actions={enable}>
      {madeDefault && (
        <p className="pl-5 text-xs wrap-anywhere">
          {t('models.madeDefault.title', { name: madeDefault })}{' '}
          <span className="text-muted">{t('models.madeDefault.text')}</span>
        </p>
      )}
    </JobProgress>
  )
}

function ChangeProgress({ report, bulk }: { report: ChangeReport; bulk: Bulk }): ReactNode {
  const { t } = useTranslation()
  const { action, ids, running, done, refused } = report
  const total = ids.length
  const finished = done + refused.length
  return (
    <ProgressPanel
      label={t('models.bulk.changes')}
      counts={[
        running ? t(`models.bulk.doing.${action}`, { finished, total }) : t(`models.bulk.done.${action}`, { done }),
        refused.length > 0 && t('models.bulk.refused', { n: refused.length }),
        !running && finished < total && t('jobs.unfinished', { n: total - finished }),
      ]}
      progress={running ? { done: finished, total } : undefined}
      succeeded={done === total}
      onStop={bulk.stop}
      onDismiss={bulk.dismiss}
    >
      <Failures failures={refused.map(({ id, name, error }) => ({ model_id: id, name, error, key: null }))} />
    </ProgressPanel>
  )
}
