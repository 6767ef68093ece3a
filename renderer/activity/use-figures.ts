import { useMemo } from 'react'
import { useTranslation } from 'react-i18next'
import { useFormat } from '#renderer/i18n/use-format.ts'

type Figure = (value: number | null) => string

/** Each words a null as unknown, so that nothing unreported can read as 0. */
export function useFigures(): Record<'count' | 'compact' | 'share' | 'duration' | 'instant', Figure> {
  const { t, i18n } = useTranslation()
  const { language } = i18n
  const { latency } = useFormat()
  return useMemo(() => {
    const known =
      (format: (value: number) => string): Figure =>
      (value) =>
        value === null ? t('activity.unknown') : format(value)
    const number = (options?: Intl.NumberFormatOptions): Figure => {
      const format = new Intl.NumberFormat(language, options)
      return known((value) => format.format(value))
    }
    const instant = new Intl.DateTimeFormat(language, {
      month: 'short',
      day: 'numeric',
      hour: '2-digit',
      minute: '2-digit',
      second: '2-digit',
      hourCycle: 'h23',
    })
    const percent = number({ style: 'percent', maximumFractionDigits: 2 })
    return {
      count: number(),
      compact: number({ notation: 'compact', maximumFractionDigits: 1 }),
      // One failure in a million must not round to a perfect score.
      share: known((share) => percent(share < 1 ? Math.min(share, 0.9999) : share)),
      duration: known(latency),
      instant: known((at) => instant.format(at)),
    }
  }, [t, language, latency])
}
