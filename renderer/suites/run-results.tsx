import { CircleStop, Download, ListChecks } from 'lucide-react'
import { type ReactNode, useState } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { HeadlineBanner } from '#renderer/inspection/verdict.tsx'
import { useJobAction, useJobs } from '#renderer/jobs/use-jobs.ts'
import { ReplyCost } from '#renderer/reply/reply-cost.tsx'
import { api } from '#renderer/transport.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Loading, ProgressBar } from '#renderer/ui/progress.tsx'
import { SaveDialog } from '#renderer/ui/save-dialog.tsx'
import type { RunSummary } from '#shared/suites.ts'
import { tallyOf, totalOf, useTallyText } from './outcome.tsx'
import { useGrid } from './queries.ts'
import { ResultGrid } from './result-grid.tsx'

export function RunResults({ run: listed, isLatest }: { run: RunSummary; isLatest: boolean }): ReactNode {
  const { data: grid, error } = useGrid(listed.id)
  // The grid's own counts, so that the banner never disagrees with the cells.
  const run = grid ?? listed
  return (
    <div className="flex min-h-0 flex-1 flex-col gap-3 p-5">
      {run.status === 'running' ? <Progress run={run} /> : <Headline run={run} />}
      <ErrorNotice error={error} />
      {grid ? (
        <ResultGrid grid={grid}>
          <RunDetails run={run} isLatest={isLatest} />
        </ResultGrid>
      ) : (
        !error && <Loading />
      )}
    </div>
  )
}

function Progress({ run }: { run: RunSummary }): ReactNode {
  const { t } = useTranslation()
  const text = useTallyText()
  const stop = useJobAction(run.id)
  // A run that another process began can only be stopped there.
  const canStop = useJobs('suite').some(({ id }) => id === run.id)
  const tally = tallyOf(run)
  const counts = { done: totalOf(tally) - tally.not_run, total: totalOf(tally) }
  return (
    <>
      <div className="flex items-center gap-4 rounded-xl border border-accent/25 bg-accent/6 px-5 py-4">
        <span className="my-px grid size-12 shrink-0 place-items-center rounded-xl bg-solid text-on-solid shadow-xs">
          <ListChecks size={26} />
        </span>
        <div role="status" className="min-w-0 flex-1 tabular-nums">
          <h2 className="text-[15px] font-semibold">{t('suites.results.progress', counts)}</h2>
          <p className="text-muted">{text({ ...tally, not_run: 0 })}</p>
        </div>
        <ProgressBar label={t('suites.status.running')} {...counts} />
        <Button
          icon={CircleStop}
          disabledReason={!canStop && t('suites.results.elsewhere')}
          onClick={() => stop.mutate('stop')}
        >
          {t('jobs.stop')}
        </Button>
      </div>
      <ErrorNotice error={stop.error} />
    </>
  )
}

function Headline({ run }: { run: RunSummary }): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const [isExporting, setExporting] = useState(false)
  const tally = tallyOf(run)
  const { passed, failed, errors, not_run, regressed, fixed } = tally
  const total = totalOf(tally)
  const lines = [
    not_run > 0 && t(`suites.results.${run.status === 'capped' ? 'capped' : 'stopped'}`, { count: not_run }),
    failed > 0 && t('suites.results.failed', { count: failed }),
    errors > 0 && t('suites.results.errors', { count: errors }),
    passed === total && t('suites.results.clean'),
    regressed > 0 && t('suites.results.regressed', { count: regressed }),
    fixed > 0 && t('suites.results.fixed', { count: fixed }),
  ].filter((line) => line !== false)
  return (
    <HeadlineBanner
      verdict={failed > 0 ? 'fault' : passed === total ? 'ok' : 'unknown'}
      title={t('suites.results.title', { passed, total })}
      lines={lines}
    >
      <Button icon={Download} onClick={() => setExporting(true)}>
        {t('suites.export.run')}
      </Button>
      {isExporting && (
        <SaveDialog
          title={t('suites.export.run')}
          suggestedName="modelbay-results.csv"
          write={(target, signal) => api.suites.exportRun({ workspace, id: run.id, ...target }, { signal })}
          headline={() => t('suites.export.done')}
          onClose={() => setExporting(false)}
        >
          <p className="text-muted">{t('suites.export.runText')}</p>
        </SaveDialog>
      )}
    </HeadlineBanner>
  )
}

function RunDetails({ run, isLatest }: { run: RunSummary; isLatest: boolean }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  return (
    <div className="flex min-w-0 flex-1 flex-wrap justify-end gap-x-3 text-xs text-muted tabular-nums">
      {run.judge && (
        <span>
          {t('suites.results.judgedBy', { name: run.judge.model_name })} <ReplyCost cost={run.judge.cost} />
        </span>
      )}
      {run.repeat > 1 && <span>{t('suites.results.repeated', { n: run.repeat })}</span>}
      {run.is_scheduled && <span>{t('suites.scheduled')}</span>}
      <time dateTime={run.started_at}>{moment(run.started_at)}</time>
      {!isLatest && (
        <a href={hrefOf('suites', 'show', run.suite_id)} className="font-medium text-accent underline">
          {t('suites.results.toLatest')}
        </a>
      )}
    </div>
  )
}
