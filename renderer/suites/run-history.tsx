import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { hrefOf } from '#renderer/core/route.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { Badge } from '#renderer/ui/status.tsx'
import type { RunSummary } from '#shared/suites.ts'
import { passRate, TallyBar, tallyOf, useTallyText } from './outcome.tsx'

export const LIST = 'divide-y overflow-hidden rounded-xl border'
export const LIST_LINK = 'flex items-center gap-4 px-4 py-3 -outline-offset-2 hover:bg-canvas'

/** How a run went, at the right of a row in a list. */
export function RunLine({ run }: { run: RunSummary }): ReactNode {
  const { t } = useTranslation()
  const tally = tallyOf(run)
  const text = useTallyText()(tally)
  return (
    <>
      {run.is_scheduled && <Badge>{t('suites.scheduled')}</Badge>}
      {run.status !== 'finished' && <Badge accent={run.status === 'running'}>{t(`suites.status.${run.status}`)}</Badge>}
      {tally.regressed > 0 && (
        <span className="shrink-0 text-xs font-medium text-bad">
          {t('suites.regressed', { count: tally.regressed })}
        </span>
      )}
      <span className="w-52 shrink-0 space-y-1.5">
        <TallyBar tally={tally} />
        <span className="block text-xs text-muted tabular-nums">{text}</span>
      </span>
      <span className="w-14 shrink-0 text-right text-[18px] font-semibold tabular-nums">{passRate(tally)}</span>
    </>
  )
}

export function RunHistory({ runs }: { runs: RunSummary[] }): ReactNode {
  const { t } = useTranslation()
  const { moment } = useFormat()
  return (
    <ul aria-label={t('suites.tabs.history')} className={LIST}>
      {runs.map((run) => (
        <li key={run.id}>
          <a href={hrefOf('suites', 'show', run.suite_id, run.id)} className={LIST_LINK}>
            <span className="min-w-0 flex-1 *:block *:truncate">
              <span className="font-medium tabular-nums">{moment(run.started_at)}</span>
              <span className="text-xs text-muted">{run.models.map(({ model_name }) => model_name).join(', ')}</span>
            </span>
            <RunLine run={run} />
          </a>
        </li>
      ))}
    </ul>
  )
}
