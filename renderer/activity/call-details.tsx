import { useQuery } from '@tanstack/react-query'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { CapturedCall } from '#renderer/capture/captured-call.tsx'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Dialog } from '#renderer/ui/dialog.tsx'
import { ErrorNotice } from '#renderer/ui/error-notice.tsx'
import { Fact } from '#renderer/ui/page.tsx'
import { Loading } from '#renderer/ui/progress.tsx'
import type { CallDetail } from '#shared/activity.ts'
import { Diagnosis } from './diagnosis.tsx'
import { OutcomeStatus } from './outcome-status.tsx'
import { RequestStep } from './request-step.tsx'
import { useFigures } from './use-figures.ts'

/** One call: our diagnosis, who asked for what, and each request in order. */
export function CallDetails({ id, onClose }: { id: string; onClose: () => void }): ReactNode {
  const { t } = useTranslation()
  const { instant } = useFigures()
  const workspace = useWorkspace()
  const {
    data: call,
    error,
    isPending,
  } = useQuery({
    queryKey: ['activity', workspace, 'call', id],
    queryFn: () => api.activity.call({ workspace, call_id: id }),
    gcTime: 0,
  })
  const title = [t('activity.story.title'), call && instant(call.started_at)].filter(Boolean).join(' · ')
  return (
    <Dialog title={title} shape="wideSheet" onClose={onClose}>
      <section
        aria-label={t('activity.log.details')}
        tabIndex={0}
        className="flex-1 space-y-3 overflow-y-auto rounded-b-xl p-5 tabular-nums -outline-offset-2"
      >
        {isPending && <Loading />}
        {call ? <CallBody call={call} /> : <ErrorNotice error={error} />}
      </section>
    </Dialog>
  )
}

function CallBody({ call }: { call: CallDetail }): ReactNode {
  const { t } = useTranslation()
  const { count, duration, cost } = useFigures()
  const { token, asked_for, route, repeats, requests } = call
  const purpose = t(`activity.purposes.${call.purpose}`)
  return (
    <>
      <Diagnosis call={call} />
      <dl className="grid grid-cols-2 gap-x-4 *:gap-2 *:py-0.5 [&_dt]:w-28">
        <Fact label={t('activity.field.outcome')}>
          <OutcomeStatus outcome={call.outcome} />
        </Fact>
        <Fact label={t('activity.field.caller')}>{token ? `${token} · ${purpose}` : purpose}</Fact>
        {asked_for && <Fact label={t('activity.field.asked_for')}>{asked_for}</Fact>}
        {route && <Fact label={t('activity.field.route')}>{route}</Fact>}
        {requests.length > 0 && (
          <>
            <Fact label={t('activity.field.duration_ms')}>{duration(call.duration_ms)}</Fact>
            <Fact label={t('activity.figure.tokens')}>
              {t('activity.story.tokens', { input: count(call.input_tokens), output: count(call.output_tokens) })}
            </Fact>
            <Fact label={t('activity.field.cost_usd')}>{cost(call.cost_usd, call.estimated)}</Fact>
          </>
        )}
        <Fact label={t('activity.field.call_id')}>
          <code className="text-xs select-all">{call.call_id}</code>
        </Fact>
      </dl>
      {repeats > 1 && <p>{t('activity.story.repeats', { n: count(repeats) })}</p>}
      <h3 className="font-semibold">{t('activity.story.requests')}</h3>
      {requests.length === 0 ? (
        <p className="text-muted">{t('activity.story.nothingSent')}</p>
      ) : (
        <ol aria-label={t('activity.story.requests')} className="space-y-2">
          {requests.map((request, index) => (
            // oxlint-disable-next-line react/no-array-index-key -- a call's requests never change
            <RequestStep key={index} request={request} position={index + 1} callStart={call.started_at} />
          ))}
        </ol>
      )}
      {call.purpose === 'gateway' && <CapturedCall callId={call.call_id} />}
    </>
  )
}
