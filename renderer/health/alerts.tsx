import { useMutation, useQuery } from '@tanstack/react-query'
import { CirclePause, TriangleAlert } from 'lucide-react'
import type { ReactNode } from 'react'
import { useTranslation } from 'react-i18next'
import { useProtocolLabel } from '#renderer/core/queries.ts'
import { navigate } from '#renderer/core/route.ts'
import { useWorkspace } from '#renderer/core/workspace.ts'
import { useMoney } from '#renderer/i18n/use-money.ts'
import { api } from '#renderer/transport.ts'
import { Banner } from '#renderer/ui/banner.tsx'
import { Button } from '#renderer/ui/button.tsx'
import { useErrorWording } from '#renderer/ui/error-notice.tsx'
import type { Alert } from '#shared/health.ts'
import { useBreachWording } from './use-breach-wording.ts'

/** One at a time, so that many alerts never crowd out the screen. A pause goes before any warning. */
export function Alerts(): ReactNode {
  const { t } = useTranslation()
  const workspace = useWorkspace()
  const labelOf = useProtocolLabel()
  const wordBreach = useBreachWording()
  const wordError = useErrorWording()
  const money = useMoney()
  const { data: alerts = [] } = useQuery({
    queryKey: ['health', 'alerts', workspace],
    queryFn: () => api.health.alerts({ workspace }),
  })
  const dismiss = useMutation({ mutationFn: (ids: number[]) => api.health.dismiss({ workspace, ids }) })

  function describe(about: Alert): { message: string; hint: string; place: string[]; action?: string } {
    if (about.kind === 'model_changed' || about.kind === 'prompt_cut') {
      const name = about.model_name
      const inspection = { place: ['models', 'inspect', about.model_id], action: t('health.alert.inspect') }
      return about.kind === 'prompt_cut'
        ? {
            message: t('health.alert.prompt_cut', { name, tokens: about.read_tokens }),
            hint: t(`health.alert.remedy.${about.server ?? 'other'}`),
            ...inspection,
          }
        : {
            message: t('health.alert.model_changed', { name, to: about.to }),
            hint: t('health.alert.model_changed_hint', { from: about.from }),
            ...inspection,
          }
    }
    if (about.kind === 'budget') {
      const { token: name, budget, spent_usd } = about
      const amounts = { spent: money(spent_usd), budget: money(budget.usd) }
      return {
        message: t(`budgets.alert.${budget.per}`, { name, ...amounts }),
        hint: t('budgets.alert.hint'),
        place: ['gateway'],
      }
    }
    if (about.kind === 'retest_failed') {
      return {
        message: t('health.alert.retest_failed', { name: about.model_name }),
        hint: t(`errors.${about.error_code}.message`),
        place: ['models'],
      }
    }
    return {
      message: t(`health.alert.${about.kind}`, { protocol: labelOf(about.api_protocol), host: about.endpoint_host }),
      hint: about.breaches.slice(0, 1).map(wordBreach).join(''),
      place: ['activity', 'health'],
    }
  }

  const alert = alerts.find(({ kind }) => kind === 'paused') ?? alerts[0]
  if (!alert) return null
  const { message, hint, place, action = t('health.alert.view') } = describe(alert)
  return (
    <Banner
      icon={alert.kind === 'paused' ? CirclePause : TriangleAlert}
      message={message}
      hint={dismiss.error ? wordError(dismiss.error).message : hint}
      action={
        <>
          <Button onClick={() => navigate(...place)}>{action}</Button>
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
