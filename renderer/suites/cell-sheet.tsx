import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useFormat } from '#renderer/i18n/use-format.ts'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { api } from '#renderer/transport.ts'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { AssertionResult } from '#shared/suite-file.ts'
import type { CaseResult, RunGrid } from '#shared/suites.ts'
import { expectationOf } from './assertion-list.tsx'
import { OutcomeMark } from './outcome.tsx'

export interface Cell {
  row: number
  column: number
}

const TEXT = 'rounded-lg border bg-canvas px-3 py-2 whitespace-pre-wrap wrap-anywhere'

/** What one model was sent for one case, and each reply with its checks. Replies are shown as the text that was graded. */
export function CellSheet({ grid, cell, onClose }: { grid: RunGrid; cell: Cell; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const request = { workspace: useWorkspace(), id: grid.id, ...cell }
  const { data, error } = useQuery({
    queryKey: ['suites', 'cell', request],
    queryFn: () => api.suites.cell(request),
    gcTime: 0,
  })
  const title = `${grid.models[cell.column]?.model_name} · ${grid.labels[cell.row]}`
  return (
    <Dialog title={title} shape="sheet" onClose={onClose}>
      <section aria-label={title} tabIndex={0} className="space-y-5 overflow-y-auto p-5 outline-none">
        <ErrorNotice error={error} />
        {data?.results.length === 0 && <p className="text-muted">{t('suites.cell.none')}</p>}
        {data?.results.map((result, index) => (
          <Result
            key={index}
            title={
              grid.repeat > 1 ? t('suites.cell.nthReply', { n: index + 1, total: grid.repeat }) : t('suites.cell.reply')
            }
            result={result}
          />
        ))}
        {data && (
          <div className="space-y-2">
            <h3 className="font-semibold">{t('suites.cell.sent')}</h3>
            {data.messages.map(({ role, content }, index) => (
              <p key={index} className={TEXT}>
                <span className="block text-xs text-muted">{t(`suites.role.${role}`)}</span>
                {content}
              </p>
            ))}
          </div>
        )}
      </section>
    </Dialog>
  )
}

function Result({ title, result }: { title: string; result: CaseResult }): ReactNode {
  const { t } = useTranslation()
  const { latency } = useFormat()
  const money = useMoney()
  const { outcome, reply, assertions, error, latency_ms, cost_usd } = result
  const figures = [latency_ms !== null && latency(latency_ms), cost_usd !== null && money(cost_usd)]
  return (
    <div className="space-y-2">
      <div className="flex items-center gap-3">
        <h3 className="font-semibold">{title}</h3>
        <OutcomeMark outcome={outcome} />
        <p className="ml-auto text-xs text-muted tabular-nums">{figures.filter(Boolean).join(' · ')}</p>
      </div>
      <ErrorNotice error={error} />
      {assertions.length > 0 && (
        <ul aria-label={t('suites.edit.checks')} className="divide-y rounded-lg border">
          {assertions.map((check, index) => (
            <Check key={index} check={check} />
          ))}
        </ul>
      )}
      {reply !== null && (
        <p className={TEXT}>{reply || <span className="text-muted">{t('suites.cell.blank')}</span>}</p>
      )}
    </div>
  )
}

function Check({ check }: { check: AssertionResult }): ReactNode {
  const { t } = useTranslation()
  const { assertion, outcome, model_graded, reason, params, message } = check
  return (
    <li className="space-y-0.5 px-3 py-2 wrap-anywhere">
      <div className="flex items-center gap-2">
        <span className="font-medium">{t(`suites.check.${assertion.type}`)}</span>
        {model_graded && <Badge accent>{t('suites.cell.modelGraded')}</Badge>}
        <span className="flex-1" />
        <OutcomeMark outcome={outcome} />
      </div>
      <p className="font-mono text-xs whitespace-pre-wrap">{expectationOf(assertion)}</p>
      {reason && <p className="text-muted">{t(`reasons.${reason}`, { defaultValue: message, replace: params })}</p>}
    </li>
  )
}
