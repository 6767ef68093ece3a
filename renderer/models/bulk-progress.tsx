import { CircleAlert, CircleCheck, CircleStop, Power } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useRuns } from '#renderer/core/queries.ts'
import { hrefOf } from '#renderer/core/route.ts'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { ProgressBar } from '#renderer/ui/progress.tsx'
import { BUSY, Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { Bulk, BulkReport } from './use-bulk.ts'

const MOST_NAMED = 4

/** Work under way, and afterwards the account of it. Tests that outlived a reload can be stopped here too. */
export function BulkProgress({ bulk: { report, passed, error, start, stop, dismiss } }: { bulk: Bulk }): ReactNode {
  const { t } = useTranslation()
  const testing = [...useRuns().values()].filter(({ running }) => running).length
  if (!report && testing < 2) return null
  const busy = !report || report.pending > 0
  return (
    <section aria-label={t('models.bulk.progress')} className="order-2 space-y-1.5 border-t py-2 pr-3 pl-5">
      <div className="flex items-center gap-4">
        <div role="status" className="min-w-0 flex-1 tabular-nums">
          {report ? <Summary {...report} /> : <Status {...BUSY}>{t('models.bulk.underWay', { testing })}</Status>}
        </div>
        {report && busy && (
          <ProgressBar label={t('models.bulk.progress')} done={report.total - report.pending} total={report.total} />
        )}
        {!busy && passed.length > 0 && (
          <Button icon={Power} onClick={() => start('enable', passed)}>
            {t('models.bulk.enablePassed')}
          </Button>
        )}
        <Button icon={busy ? CircleStop : undefined} onClick={busy ? stop : dismiss}>
          {t(busy ? 'models.bulk.stop' : 'common.dismiss')}
        </Button>
      </div>
      <ErrorNotice error={error} />
      {report && !busy && <Refusals {...report} />}
    </section>
  )
}

function Summary({ action, total, pending, done, refused }: BulkReport): ReactNode {
  const { t } = useTranslation()
  const skipped = total - pending - done - refused.length
  const parts = [
    pending > 0 && t(`models.bulk.doing.${action}`, { finished: total - pending, total }),
    (pending === 0 || action === 'test') && t(`models.bulk.done.${action}`, { done }),
    refused.length > 0 && t(action === 'test' ? 'models.bulk.failed' : 'models.bulk.refused', { n: refused.length }),
    skipped > 0 && t('models.bulk.skipped', { n: skipped }),
  ]
  const ended: StatusLook = done === total ? { tone: 'good', icon: CircleCheck } : { tone: 'warn', icon: CircleAlert }
  return <Status {...(pending > 0 ? BUSY : ended)}>{parts.filter(Boolean).join(' · ')}</Status>
}

function Refusals({ refused }: BulkReport): ReactNode {
  const { t } = useTranslation()
  const word = useErrorWording()
  if (refused.length === 0) return null
  // A broken relay fails all its models for one cause, which is said once.
  const causes = Map.groupBy(refused, ({ error }) => JSON.stringify(word(error)))
  return (
    <ul className="max-h-28 space-y-1 overflow-y-auto pl-5 text-xs">
      {Array.from(causes, ([cause, models]) => {
        const { message, hint } = word(models[0]?.error)
        return (
          <li key={cause}>
            <p>
              {message} <span className="text-muted">{hint}</span>
            </p>
            <p className="flex items-center gap-x-3">
              {models.slice(0, MOST_NAMED).map(({ id, name }) => (
                <a
                  key={id}
                  href={hrefOf('models', 'show', id)}
                  title={name}
                  className="truncate leading-6 font-medium text-accent -outline-offset-2 hover:underline"
                >
                  {name}
                </a>
              ))}
              {models.length > MOST_NAMED && (
                <span className="shrink-0 text-muted">{t('models.bulk.more', { n: models.length - MOST_NAMED })}</span>
              )}
            </p>
          </li>
        )
      })}
    </ul>
  )
}
