import { Ban, CircleCheck, CircleX } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { Notice } from '#renderer/ui/notice.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import { Status, type StatusLook } from '#renderer/ui/status.tsx'
import type { CallOutcome, LogRow } from '#shared/activity.ts'
import { isEstimate } from '#shared/spend.ts'
import { Adjustments } from './adjustments.tsx'
import { CacheSaving } from './spend.tsx'
import { useFigures } from './use-figures.ts'

const LOOKS: Record<CallOutcome, StatusLook> = {
  ok: { tone: 'good', icon: CircleCheck },
  failed: { tone: 'bad', icon: CircleX },
  cancelled: { tone: 'idle', icon: Ban },
}

const USAGE = [
  'input_tokens',
  'output_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'reasoning_tokens',
  'total_tokens',
] as const
const IDENTIFIERS = [
  'reported_model',
  'request_kind',
  'stop_reason',
  'request_id',
  'provider_response_id',
  'call_id',
] as const

export function Outcome({ row: { outcome, status } }: { row: LogRow }): ReactNode {
  const { t } = useTranslation()
  return <Status {...LOOKS[outcome]}>{[t(`activity.series.${outcome}`), status].filter(Boolean).join(' · ')}</Status>
}

export function RequestDetail({ row, onClose }: { row: LogRow; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const { count, duration, instant, cost } = useFigures()
  const labelOf = useProtocolLabel()
  return (
    <Dialog title={`${row.model_name} · ${instant(row.started_at)}`} shape="sheet" onClose={onClose}>
      <section
        aria-label={t('activity.log.details')}
        tabIndex={0}
        className="space-y-3 overflow-y-auto p-5 tabular-nums -outline-offset-2"
      >
        {row.outcome === 'failed' && row.error_code && (
          <Notice tone="bad" title={t(`errors.${row.error_code}.message`)}>
            <p>{t(`errors.${row.error_code}.hint`, { max: '…' })}</p>
            <code className="text-xs">{row.error_code}</code>
          </Notice>
        )}
        {row.warnings && <Notice tone="warn">{t(`activity.warning.${row.warnings}`)}</Notice>}
        <dl>
          <Fact label={t('activity.field.outcome')}>
            <Outcome row={row} />
          </Fact>
          <Fact label={t('activity.field.attempt')}>{row.attempt}</Fact>
          <Fact label={t('activity.field.purpose')}>{t(`activity.purposes.${row.purpose}`)}</Fact>
          {row.token && <Fact label={t('activity.field.token')}>{row.token}</Fact>}
          {row.provider && <Fact label={t('activity.field.provider')}>{row.provider}</Fact>}
          <Fact label={t('activity.field.api_protocol')}>{labelOf(row.api_protocol)}</Fact>
          <Fact label={t('activity.field.endpoint_host')}>{row.endpoint_host}</Fact>
          <Fact label={t('activity.field.stream')}>{t(row.stream ? 'activity.yes' : 'activity.no')}</Fact>
          <Fact label={t('activity.field.latency_ms')}>{duration(row.latency_ms)}</Fact>
          <Fact label={t('activity.field.ttft_ms')}>{duration(row.ttft_ms)}</Fact>
          {row.adjusted && (
            <Fact label={t('activity.field.adjusted')}>
              <Adjustments adjusted={row.adjusted} />
            </Fact>
          )}
        </dl>
        <dl className="border-t pt-3">
          <Fact label={t('activity.field.cost_usd')}>
            {cost(row.cost_usd, isEstimate(row))}
            {(row.cost_usd === null || row.estimated) && (
              <p className="text-xs text-muted">
                {t(row.cost_usd === null ? 'activity.cost.unpriced' : 'activity.cost.estimated')}
              </p>
            )}
          </Fact>
          {row.cost_source && (
            <Fact label={t('activity.field.cost_source')}>{t(`activity.cost.source.${row.cost_source}`)}</Fact>
          )}
          {row.cache_saving_usd ? (
            <Fact label={t('activity.field.cache_saving_usd')}>
              <CacheSaving usd={row.cache_saving_usd} />
            </Fact>
          ) : null}
        </dl>
        <dl className="border-t pt-3">
          {USAGE.map((field) => (
            <Fact key={field} label={t(`activity.field.${field}`)}>
              {count(row[field])}
            </Fact>
          ))}
        </dl>
        <dl className="border-t pt-3">
          {IDENTIFIERS.map((field) => (
            <Fact key={field} label={t(`activity.field.${field}`)}>
              {row[field] ? <code className="text-xs select-all">{row[field]}</code> : t('activity.unknown')}
            </Fact>
          ))}
        </dl>
      </section>
    </Dialog>
  )
}
