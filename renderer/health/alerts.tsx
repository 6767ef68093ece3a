import { useMutation, type UseMutationResult } from '@tanstack/react-query'
import { CirclePause, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { callsHref } from '#renderer/activity/address.ts'
import { navigate, useRoute } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Banner } from '#renderer/ui/banner.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { ErrorNotice, useErrorWording } from '#renderer/ui/error-notice.tsx'
import { placeOf } from '#shared/health-wording.ts'
import { type Alert, HEALTH_PERIOD_MS } from '#shared/health.ts'
import { failedCallsHref } from './condition.tsx'
import { useHealthReport } from './queries.ts'
import { Section } from './section.tsx'
import { useHealthWording } from './use-wording.ts'

function useDismiss(): UseMutationResult<void, Error, Alert[]> {
  const workspace = useWorkspace()
  return useMutation({ mutationFn: (alerts) => api.health.dismiss({ workspace, ids: alerts.map(({ id }) => id) }) })
}

/** The newest alone, so that many alerts never crowd out the screen. The Health view lists them all. */
export function Alerts(): ReactNode {
  const { t } = useTranslation()
  const word = useHealthWording()
  const wordError = useErrorWording()
  const [screen, view] = useRoute()
  const alerts = useHealthReport((report) => report.alerts, true) ?? []
  const dismiss = useDismiss()
  const [alert] = alerts
  if (!alert || (screen === 'activity' && view === 'health')) return null
  const { message, remedy } = word.alert(alert)
  return (
    <Banner
      icon={alert.kind === 'paused' ? CirclePause : TriangleAlert}
      message={message}
      hint={dismiss.error ? wordError(dismiss.error).message : <Details alert={alert} remedy={remedy} />}
      action={
        <>
          <ViewButton alert={alert} />
          {alerts.length > 1 && (
            <Button onClick={() => navigate('activity', 'health')}>
              {t('health.alert.all', { n: alerts.length })}
            </Button>
          )}
          <Button onClick={() => dismiss.mutate([alert])}>{t('common.dismiss')}</Button>
        </>
      }
    />
  )
}

export function AlertsSection({ alerts }: { alerts: Alert[] }): ReactNode {
  const { t } = useTranslation()
  const word = useHealthWording()
  const dismiss = useDismiss()
  const dismissAll = alerts.length > 1 && (
    <Button onClick={() => dismiss.mutate(alerts)}>{t('health.alert.dismissAll', { n: alerts.length })}</Button>
  )
  return (
    <>
      <ErrorNotice error={dismiss.error} />
      <Section title={t('health.section.alerts')} action={dismissAll}>
        {alerts.map((alert) => {
          const { message, remedy } = word.alert(alert)
          return (
            <li key={alert.id} className="flex items-center gap-2 px-4 py-3">
              <TriangleAlert size={14} className="mt-0.75 self-start text-warn" />
              <div className="min-w-0 flex-1 wrap-anywhere">
                <p className="font-medium">{message}</p>
                <p className="text-muted">
                  <Details alert={alert} remedy={remedy} />
                </p>
              </div>
              {!('breaches' in alert) && <ViewButton alert={alert} />}
              <Button onClick={() => dismiss.mutate([alert])}>{t('common.dismiss')}</Button>
            </li>
          )
        })}
      </Section>
    </>
  )
}

function ViewButton({ alert }: { alert: Alert }): ReactNode {
  const { t } = useTranslation()
  const place = placeOf(alert)
  return (
    <Button onClick={() => navigate(...place)}>
      {t(`health.alert.${place[1] === 'inspect' ? 'inspect' : 'view'}`)}
    </Button>
  )
}

function callsOf(alert: Alert): string | undefined {
  if (alert.kind === 'model_failing') return failedCallsHref({ model: alert.model_name }, alert)
  if (alert.kind === 'provider_failing') return failedCallsHref({ provider: alert.provider }, alert)
  const failed = { outcome: 'failed', period_ms: HEALTH_PERIOD_MS } as const
  if (alert.kind === 'retest_failed') return callsHref({ ...failed, model: alert.model_name })
  if (!('breaches' in alert)) return undefined
  const isOnlySlow = alert.breaches.every(({ rule }) => rule === 'latency' || rule === 'first_token')
  return isOnlySlow ? undefined : callsHref({ ...failed, api_protocol: alert.api_protocol })
}

function Details({ alert, remedy }: { alert: Alert; remedy: string }): ReactNode {
  const { t } = useTranslation()
  const word = useHealthWording()
  const calls = callsOf(alert)
  return (
    <>
      {remedy}{' '}
      {calls && (
        <a href={calls} className="font-medium whitespace-nowrap text-accent underline">
          {t('health.failedCalls')}
        </a>
      )}{' '}
      <time dateTime={alert.at} className="ml-1 text-xs whitespace-nowrap text-muted tabular-nums">
        {word.time(alert.at)}
      </time>
    </>
  )
}
