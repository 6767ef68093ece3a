import { CircleAlert, CircleCheck, CircleStop } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { Button } from '#renderer/ui/button.tsx'
import { cx } from '#renderer/ui/cx.ts'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { ProgressBar } from '#renderer/ui/progress.tsx'
import { BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { JobView, TaskView } from '#shared/jobs.ts'
import { Failures } from './failures.tsx'
import { TaskList } from './task-list.tsx'
import { useJobAction } from './use-jobs.ts'

interface JobProgressProps {
  job: JobView
  /** Tells it from others on the same page. */
  label?: string
  /** Lists every task with its state. Leave it out where the page shows that already. */
  listsTasks?: boolean
  /** Buttons that stand before Stop or Dismiss. */
  actions?: ReactNode
  /** False where the caller's own buttons lead on from a job that has ended. */
  dismissible?: boolean
  className?: string
  /** The caller's own summary, under the counts. */
  children?: ReactNode
}

/** A job while it runs, and afterwards its summary. */
export function JobProgress({ job, listsTasks, dismissible = true, children, ...rest }: JobProgressProps): ReactNode {
  const { t } = useTranslation()
  const { mutate, error } = useJobAction(job.id)
  const { passed = [], failed = [], stopped = [] } = Object.groupBy(job.tasks, ({ status }: TaskView) => status)
  const total = job.tasks.length
  const finished = passed.length + failed.length + stopped.length
  const running = job.status === 'running'
  return (
    <ProgressPanel
      {...rest}
      counts={[
        running && t('jobs.testing', { finished, total }),
        total > 0 ? t('jobs.passed', { n: passed.length }) : t('jobs.nothingToTest'),
        failed.length > 0 && t('jobs.failed', { n: failed.length }),
        stopped.length > 0 && t('jobs.unfinished', { n: stopped.length }),
      ]}
      progress={running ? { done: finished, total } : undefined}
      succeeded={passed.length === total && !job.error}
      onStop={() => mutate('stop')}
      onDismiss={dismissible ? () => mutate('dismiss') : undefined}
    >
      {children}
      <ErrorNotice error={error ?? job.error} />
      {listsTasks && total > 0 && <TaskList tasks={job.tasks} />}
      <Failures failures={failed} />
    </ProgressPanel>
  )
}

interface ProgressPanelProps extends Pick<JobProgressProps, 'label' | 'actions' | 'className' | 'children'> {
  counts: (string | false)[]
  /** Unset once the work has ended. */
  progress?: { done: number; total: number }
  succeeded: boolean
  onStop: () => void
  onDismiss?: () => void
}

/** The frame for any work on many models. Stop and Dismiss are one button, which keeps the focus when the work ends. */
export function ProgressPanel(props: ProgressPanelProps): ReactNode {
  const { counts, progress, succeeded, actions, className, children, onStop, onDismiss } = props
  const { t } = useTranslation()
  const label = props.label ?? t('jobs.progress')
  const ended: StatusLook = succeeded ? { tone: 'good', icon: CircleCheck } : { tone: 'warn', icon: CircleAlert }
  return (
    <section aria-label={label} className={cx('space-y-1.5', className)}>
      <div className="flex min-h-8 items-center gap-3">
        <div role="status" className="min-w-0 flex-1 tabular-nums">
          <Status {...(progress ? BUSY : ended)}>{counts.filter(Boolean).join(' · ')}</Status>
        </div>
        {progress && <ProgressBar label={label} {...progress} />}
        {actions}
        {(progress || onDismiss) && (
          <Button icon={progress && CircleStop} onClick={progress ? onStop : onDismiss}>
            {t(progress ? 'jobs.stop' : 'common.dismiss')}
          </Button>
        )}
      </div>
      {children}
    </section>
  )
}
