import { CircleStop, ScanSearch } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { useJobAction } from '#renderer/jobs/use-jobs.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { CheckStrip } from './check-strip.tsx'
import { type InspectionTask, isUnderWay, useWording } from './queries.ts'

/** An inspection under way, or why it failed. Stop ends its whole job, and says so where that has other models. */
export function Progress({ task, showsName = false }: { task?: InspectionTask; showsName?: boolean }): ReactNode {
  const { t } = useTranslation()
  const words = useWording()
  const money = useMoney()
  const stop = useJobAction(task?.job.id ?? '')
  if (!task || !isUnderWay(task)) return <ErrorNotice error={task?.status === 'failed' && task.error} />
  const { checks, running, findings, cost_usd } = task.progress
  const underWay = task.job.tasks.filter(isUnderWay).length
  const doing = running
    ? t('inspection.progress.checking', { check: words.title(running) })
    : t('inspection.progress.waiting')
  const counts = [
    t('inspection.progress.done', { done: findings.length, total: checks.length }),
    cost_usd !== null && t('inspection.progress.spent', { cost: money(cost_usd) }),
  ]
  return (
    <>
      <section
        aria-label={[t('inspection.progress.label'), showsName && task.name].filter(Boolean).join(' · ')}
        className="flex items-center gap-4 rounded-xl border border-accent/25 bg-accent/6 px-5 py-3"
      >
        {!showsName && (
          <span className="my-1 grid size-12 shrink-0 place-items-center rounded-xl bg-solid text-on-solid shadow-xs">
            <ScanSearch size={26} />
          </span>
        )}
        <div role="status" className="min-w-0 flex-1 *:truncate">
          <h2 className="text-[15px] font-semibold">{showsName ? task.name : doing}</h2>
          <p className="text-muted tabular-nums">{[showsName && doing, ...counts].filter(Boolean).join(' · ')}</p>
        </div>
        <CheckStrip checks={checks} findings={findings} running={running} />
        <Button icon={CircleStop} onClick={() => stop.mutate('stop')}>
          {underWay > 1 ? t('inspection.progress.stopAll', { n: underWay }) : t('jobs.stop')}
        </Button>
      </section>
      <ErrorNotice error={stop.error} />
    </>
  )
}
