import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { Fold } from '#renderer/ui/fold.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import { Badge } from '#renderer/ui/status.tsx'
import type { RequestRecord } from '#shared/activity.ts'
import { isEstimate } from '#shared/spend.ts'
import { Adjustments } from './adjustments.tsx'
import { OutcomeStatus } from './outcome-status.tsx'
import { CacheSaving } from './spend.tsx'
import { useFigures } from './use-figures.ts'

const USAGE = [
  'input_tokens',
  'output_tokens',
  'cache_read_tokens',
  'cache_write_tokens',
  'reasoning_tokens',
  'total_tokens',
] as const
const IDENTIFIERS = ['reported_model', 'request_kind', 'stop_reason', 'request_id', 'provider_response_id'] as const

interface RequestStepProps {
  request: RequestRecord
  /** From 1. */
  position: number
  callStart: number
}

/** One request in a call's details. */
export function RequestStep({ request, position, callStart }: RequestStepProps): ReactNode {
  const { t } = useTranslation()
  const { duration, cost } = useFigures()
  const { model_name, key_position, adjusted, outcome, status, error_code, endpoint_said, ttft_ms, cost_usd } = request
  const figures = [
    request.provider,
    position > 1 && t('activity.story.sentAfter', { time: duration(Math.max(0, request.started_at - callStart)) }),
    t('activity.story.took', { time: duration(request.latency_ms) }),
    ttft_ms !== null && t('activity.story.firstToken', { time: duration(ttft_ms) }),
    cost_usd !== null && cost(cost_usd, isEstimate(request)),
  ]
  return (
    <li className="space-y-1.5 rounded-lg border px-3 py-2">
      <div className="flex items-center gap-2">
        <span className="text-muted">{position}</span>
        <h4 className="min-w-0 font-medium wrap-anywhere">{model_name}</h4>
        {key_position ? <Badge>{t('activity.story.key', { n: key_position })}</Badge> : null}
        <span className="ml-auto shrink-0">
          <OutcomeStatus outcome={outcome} status={status} />
        </span>
      </div>
      <p className="text-xs wrap-anywhere text-muted">{figures.filter(Boolean).join(' · ')}</p>
      {adjusted && <Adjustments adjusted={adjusted} />}
      {outcome === 'failed' && error_code && <p>{t(`errors.${error_code}.message`)}</p>}
      {endpoint_said ? (
        <figure className="rounded-md bg-canvas px-2.5 py-1.5 text-xs">
          <figcaption className="mb-0.5 text-muted">{t('activity.story.said')}</figcaption>
          <pre className="wrap-anywhere whitespace-pre-wrap">{endpoint_said}</pre>
        </figure>
      ) : (
        outcome === 'failed' &&
        status !== null && <p className="text-xs text-muted">{t('activity.story.saidNothing')}</p>
      )}
      <Fold summary={t('activity.story.details')} className="w-fit text-xs/5 text-muted">
        <RequestFacts request={request} />
      </Fold>
    </li>
  )
}

function RequestFacts({ request }: { request: RequestRecord }): ReactNode {
  const { t } = useTranslation()
  const { count, cost } = useFigures()
  const labelOf = useProtocolLabel()
  const { cost_usd, cost_source, cache_saving_usd } = request
  return (
    <dl className="text-xs *:py-1">
      <Fact label={t('activity.field.api_protocol')}>{labelOf(request.api_protocol)}</Fact>
      <Fact label={t('activity.field.endpoint_host')}>{request.endpoint_host}</Fact>
      <Fact label={t('activity.field.stream')}>{t(request.stream ? 'activity.yes' : 'activity.no')}</Fact>
      <Fact label={t('activity.field.cost_usd')}>
        {cost(cost_usd, isEstimate(request))}
        {(cost_usd === null || request.estimated) && (
          <p className="text-muted">{t(cost_usd === null ? 'activity.cost.unpriced' : 'activity.cost.estimated')}</p>
        )}
      </Fact>
      {cost_source && <Fact label={t('activity.field.cost_source')}>{t(`activity.cost.source.${cost_source}`)}</Fact>}
      {cache_saving_usd ? (
        <Fact label={t('activity.field.cache_saving_usd')}>
          <CacheSaving usd={cache_saving_usd} />
        </Fact>
      ) : null}
      {USAGE.map((field) => (
        <Fact key={field} label={t(`activity.field.${field}`)}>
          {count(request[field])}
        </Fact>
      ))}
      {IDENTIFIERS.map((field) => (
        <Fact key={field} label={t(`activity.field.${field}`)}>
          {request[field] ? <code className="select-all">{request[field]}</code> : t('activity.unknown')}
        </Fact>
      ))}
    </dl>
  )
}
