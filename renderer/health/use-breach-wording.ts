import { useTranslation } from 'react-i18next'
import { useFigures } from '#renderer/activity/use-figures.ts'
import type { Breach } from '#shared/health.ts'

export function useBreachWording(): (breach: Breach) => string {
  const { t } = useTranslation()
  const { share, duration } = useFigures()
  return ({ rule, measured, threshold }) => {
    const format = rule === 'latency' || rule === 'first_token' ? duration : share
    return t(`health.breach.${rule}`, { measured: format(measured), threshold: format(threshold) })
  }
}
