import { useMutation, useQuery } from '@tanstack/react-query'
import { CirclePause, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { api } from '#renderer/transport.ts'
import { Banner } from '#renderer/ui/banner.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import { useBreachWording } from './use-breach-wording.ts'

/** One at a time, so that many alerts never crowd out the screen. A pause goes before any warning. */
export function Alerts(): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const labelOf = useProtocolLabel()
  const wordBreach = useBreachWording()
  const wordError = useErrorWording()
  const { data: alerts = [] } = useQuery({
    queryKey: ['health', 'alerts', workspace],
    queryFn: () => api.health.alerts({ workspace }),
  })
  const dismiss = useMutation({ mutationFn: (ids: number[]) => api.health.dismiss({ workspace, ids }) })
  const alert = alerts.find(({ kind }) => kind === 'paused') ?? alerts[0]
  if (!alert) return null
  const { message, hint, place } =
    alert.kind === 'retest_failed'
      ? {
          message: t('health.alert.retest_failed', { name: alert.model_name }),
          hint: t(`errors.${alert.error_code}.message`),
          place: ['models'],
        }
      : {
          message: t(`health.alert.${alert.kind}`, {
            protocol: labelOf(alert.api_protocol),
            host: alert.endpoint_host,
          }),
          hint: alert.breaches.slice(0, 1).map(wordBreach).join(''),
          place: ['activity', 'health'],
        }
  return (
    <Banner
      icon={alert.kind === 'paused' ? CirclePause : TriangleAlert}
      message={message}
      hint={dismiss.error ? wordError(dismiss.error).message : hint}
      action={
        <>
          <Button onClick={() => navigate(...place)}>{t('health.alert.view')}</Button>
          <Button onClick={() => dismiss.mutate([alert.id])}>{t('common.dismiss')}</Button>
          {alerts.length > 1 && (
            <Button onClick={() => dismiss.mutate(alerts.map(({ id }) => id))}>
              {t('health.alert.dismissAll', { n: alerts.length })}
            </Button>
          )}
        </>
      }
    />
  )
}
